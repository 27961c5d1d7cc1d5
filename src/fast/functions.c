/* Finds where a function begins. Only from there can its instructions be told apart for certain. */
#include "fast/state.h"

#include "base/text.h"
#include "proc/maps.h"
#include "proc/memory.h"

#include <elf.h>

enum { MAX_SEGMENTS = 64, STACK_WORDS = 16, MAX_WRAPPER = 256 };

/* Of .eh_frame_hdr, as linkers write it. */
struct frame_index {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
};

enum { UNSIGNED_32 = 0x03, SIGNED_32 = 0x0b, FROM_HERE = 0x10, FROM_INDEX = 0x30 };

struct index_entry {
    int32_t function, description;
};

struct frame_description {
    uint32_t length, common;
    int32_t function;
    uint32_t size;
};

static bool peek(const struct host *host, remote_addr address, void *bytes, size_t size)
{
    return memory_peek(host->memory, address, bytes, size) == size;
}

static remote_addr find_index(const struct host *host, remote_addr image)
{
    Elf64_Ehdr header;
    Elf64_Phdr segments[MAX_SEGMENTS];
    remote_addr bias = 0, index = 0;

    if (!peek(host, image, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phnum > MAX_SEGMENTS ||
        !peek(host, image + header.e_phoff, segments, header.e_phnum * sizeof *segments))
        return 0;
    for (const Elf64_Phdr *segment = segments; segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_offset == 0)
            bias = image - segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            index = segment->p_vaddr;
    }
    return index ? bias + index : 0;
}

static struct function_bounds search_index(const struct host *host, remote_addr base,
                                           remote_addr pc)
{
    struct frame_index index;
    struct index_entry entry, found = {0};
    struct frame_description description;

    if (!base || !peek(host, base, &index, sizeof index) ||
        index.frames_encoding != (FROM_HERE | SIGNED_32) || index.count_encoding != UNSIGNED_32 ||
        index.table_encoding != (FROM_INDEX | SIGNED_32))
        return (struct function_bounds){0};
    for (uint64_t low = 0, high = index.count; low < high;) {
        uint64_t middle = (low + high) / 2;
        if (peek(host, base + sizeof index + middle * sizeof entry, &entry, sizeof entry) &&
            base + (uint64_t)entry.function <= pc) {
            found = entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }

    remote_addr start = base + (uint64_t)found.function, at = base + (uint64_t)found.description;
    if (!peek(host, at, &description, sizeof description) ||
        at + offsetof(struct frame_description, function) + (uint64_t)description.function !=
            start ||
        pc - start >= description.size)
        return (struct function_bounds){0};
    return (struct function_bounds){start, start + description.size};
}

/* Go, musl and static programs have no index. But a wrapper's caller says where it begins. */
static struct function_bounds ask_caller(const struct host *host, pid_t tid,
                                         const struct mapping *code, remote_addr pc)
{
    uint64_t words[STACK_WORDS] = {0};
    uint8_t call[8];
    struct registers registers;

    if (registers_read(tid, &registers))
        memory_read_some(tid, registers_sp(&registers), words, sizeof words);
    for (size_t i = 0; i < STACK_WORDS; i++) {
        remote_addr address = words[i] - sizeof call;
        if (address < code->start || address >= code->end ||
            detours_read(host, address, call, sizeof call) != sizeof call)
            continue;

        remote_addr callee =
            arch_find_callee(&(struct text){abis, call, sizeof call, address}).code;
        if (pc - callee < MAX_WRAPPER)
            return (struct function_bounds){callee,
                                            MIN(callee + 2 * (size_t)MAX_WRAPPER, code->end)};
    }
    return (struct function_bounds){0};
}

struct function_bounds functions_find(const struct host *host, const struct task *task,
                                      remote_addr pc)
{
    auto_maps struct maps maps = maps_read(task->thread.tid);
    const struct mapping *code = maps_find(&maps, pc), *first = code;

    if (!code || code->inode == 0 || code->shared || code->writable ||
        starts_with(code->path, "/memfd:"))
        return (struct function_bounds){0};
    while (first->offset != 0 && first > maps.mappings.items && first[-1].inode == code->inode)
        first--;

    /* A linker may map the file's first page more than once. */
    while (first > maps.mappings.items && first[-1].inode == code->inode && first[-1].offset == 0)
        first--;

    struct function_bounds bounds = search_index(host, find_index(host, first->start), pc);
    return bounds.start ? bounds : ask_caller(host, task->thread.tid, code, pc);
}
