/* Copies memory into pieces. The program's memory is read through volatile pointers, which also
 * keeps the compiler from making a loop into a call of memcpy or a string instruction. A function
 * that returns false has met a fault, or run out of room. */
#ifndef FAST_AGENT_PIECES_H
#define FAST_AGENT_PIECES_H

#include "fast/agent/capture.h"

enum { PAGE_BYTES = 4096, WORD = sizeof(uint64_t), FLOAT_REGISTERS = 8 };

typedef uint64_t loose_u64 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_u32 __attribute__((aligned(1), may_alias));

#define AT(type, address) (*(const volatile type *)(uintptr_t)(address))

static inline uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t padded(uint64_t size)
{
    return (size + PIECE_ALIGNMENT - 1) & -(uint64_t)PIECE_ALIGNMENT;
}

/* The most bytes that another piece can hold, its padding included. */
static inline uint64_t room(const struct capture *capture)
{
    uint64_t left = (uint64_t)(capture->limit - capture->next) & -(uint64_t)PIECE_ALIGNMENT;

    return left > sizeof(struct piece) ? left - sizeof(struct piece) : 0;
}

static inline uint8_t *next_bytes(const struct capture *capture)
{
    return capture->next + sizeof(struct piece);
}

/* Keeps what has been written at next_bytes. */
static inline void add_piece(struct capture *capture, uint64_t address, uint64_t size)
{
    struct piece *piece = (struct piece *)capture->next;

    piece->address = address;
    piece->size = size;
    capture->next = piece->bytes + padded(size);
}

static inline void copy_directly(uint8_t *bytes, uint64_t address, uint64_t size)
{
    uint64_t done = 0;

    for (; done + WORD <= size; done += WORD)
        *(loose_u64 *)(bytes + done) = AT(loose_u64, address + done);
    for (; done < size; done++)
        bytes[done] = AT(uint8_t, address + done);
}

static inline bool copy(struct capture *capture, uint64_t address, uint64_t size, uint64_t *bounds)
{
    uint8_t *bytes = next_bytes(capture);

    bounds[0] = (uintptr_t)bytes;
    bounds[1] = bounds[0] + size;
    if (size == 0)
        return true;
    if (size > room(capture))
        return false;
    if (capture->may_fault)
        copy_directly(bytes, address, size);
    else if (capture_read_carefully(bytes, address, size) != size)
        return false;
    add_piece(capture, address, size);
    return true;
}

static inline bool recall(const struct capture *capture, uint64_t address, uint64_t size,
                          uint64_t *bounds)
{
    bounds[0] = bounds[1] = 0;
    for (const uint8_t *at = capture->entry; size > 0 && at < capture->entry_end;) {
        const struct piece *piece = (const struct piece *)at;
        uint64_t offset = address - piece->address;

        if (offset < piece->size && size <= piece->size - offset) {
            bounds[0] = (uintptr_t)piece->bytes + offset;
            bounds[1] = bounds[0] + size;
            return true;
        }
        at = piece->bytes + padded(piece->size);
    }
    return size == 0;
}

/* Copies up to the first NUL, and perhaps a little more. Returns the offset of that NUL, or size.
 */
__attribute__((no_sanitize("address"))) static inline uint64_t
copy_to_nul(uint8_t *bytes, uint64_t address, uint64_t size)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t done = 0;

    for (; done + WORD <= size; done += WORD) {
        uint64_t word = *(loose_u64 *)(bytes + done) = AT(loose_u64, address + done);
        uint64_t zeros = (word - ones) & ~word & ones << 7;
        if (zeros)
            return done + (uint64_t)__builtin_ctzll(zeros) / 8;
    }
    while (done < size && (bytes[done] = AT(uint8_t, address + done)))
        done++;
    return done;
}

/* A page at a time, since the one after the string's end may not be there. */
static inline bool copy_string(struct capture *capture, uint64_t address, uint64_t limit)
{
    uint64_t done = 0, most = room(capture);

    while (done < limit) {
        uint8_t *bytes = next_bytes(capture) + done;
        uint64_t from = address + done;
        uint64_t size = lesser(lesser(limit, most) - done, PAGE_BYTES - from % PAGE_BYTES);

        if (size == 0 || (!capture->may_fault && capture_read_carefully(bytes, from, size) != size))
            return false;

        uint64_t length = copy_to_nul(bytes, capture->may_fault ? from : (uintptr_t)bytes, size);
        done += lesser(length + 1, size);
        if (length < size)
            break;
    }
    if (done > 0)
        add_piece(capture, address, done);
    return true;
}

static inline bool copy_floats(struct capture *capture)
{
    const size_t size = FLOAT_REGISTERS * sizeof(uint64_t);

    if (room(capture) < size)
        return false;
    capture_floats((uint64_t *)next_bytes(capture));
    add_piece(capture, PIECE_FLOATS, size);
    return true;
}

static inline bool copy_errno(struct capture *capture)
{
    if (room(capture) < sizeof(int) || !capture_errno(capture, (int *)next_bytes(capture)))
        return false;
    add_piece(capture, PIECE_ERRNO, sizeof(int));
    return true;
}

#endif
