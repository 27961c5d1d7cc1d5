/* The few A64 instructions that trace must recognise. */
#ifndef ARCH_AARCH64_ENCODING_H
#define ARCH_AARCH64_ENCODING_H

#include "arch/arch.h"

enum { INSTRUCTION_LENGTH = 4 };

struct pattern {
    uint32_t mask, bits;
};

#define PATTERN(mask, bits) ((struct pattern){mask, bits})

#define SUPERVISOR_CALL PATTERN(0xffe0001f, 0xd4000001)     /* svc */
#define JUMP PATTERN(0xfc000000, 0x14000000)                /* b */
#define CALL PATTERN(0xfc000000, 0x94000000)                /* bl */
#define JUMP_ON_FLAGS PATTERN(0xff000000, 0x54000000)       /* b.cond, bc.cond */
#define JUMP_ON_ZERO PATTERN(0x7e000000, 0x34000000)        /* cbz, cbnz */
#define JUMP_ON_BIT PATTERN(0x7e000000, 0x36000000)         /* tbz, tbnz */
#define INDIRECT_JUMP PATTERN(0xfefff000, 0xd61f0000)       /* br, braa and the like */
#define INDIRECT_CALL PATTERN(0xfefff000, 0xd63f0000)       /* blr, blraa and the like */
#define PLAIN_INDIRECT_CALL PATTERN(0xfffffc1f, 0xd63f0000) /* blr */
#define ADDRESS PATTERN(0x9f000000, 0x10000000)             /* adr */
#define PAGE_ADDRESS PATTERN(0x9f000000, 0x90000000)        /* adrp */

static inline bool matches(uint32_t word, struct pattern pattern)
{
    return (word & pattern.mask) == pattern.bits;
}

static inline uint32_t field(uint32_t word, unsigned lowest, unsigned width)
{
    return (word >> lowest) & ((UINT32_C(1) << width) - 1);
}

static inline int64_t signed_field(uint32_t word, unsigned lowest, unsigned width)
{
    int64_t sign = INT64_C(1) << (width - 1);

    return (field(word, lowest, width) ^ sign) - sign;
}

static inline uint32_t word_at(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline struct code code_of(const uint32_t *words, size_t count)
{
    struct code code = {.length = count * sizeof *words};

    memcpy(code.bytes, words, code.length);
    return code;
}

static inline bool is_direct_jump(uint32_t word)
{
    return matches(word, JUMP) || matches(word, JUMP_ON_FLAGS) || matches(word, JUMP_ON_ZERO) ||
           matches(word, JUMP_ON_BIT);
}

/* Of a direct jump or call at this address. */
static inline uint64_t branch_target(uint32_t word, uint64_t address)
{
    int64_t count = matches(word, JUMP) || matches(word, CALL)
                        ? signed_field(word, 0, 26)
                        : signed_field(word, 5, matches(word, JUMP_ON_BIT) ? 14 : 19);

    return address + (uint64_t)(count * INSTRUCTION_LENGTH);
}

/* What an adr or adrp at this address computes. */
static inline uint64_t computed_address(uint32_t word, uint64_t address)
{
    enum { PAGE_BITS = 12 };
    uint64_t offset = (uint64_t)(signed_field(word, 5, 19) * 4 + field(word, 29, 2));

    return matches(word, PAGE_ADDRESS) ? ((address >> PAGE_BITS) + offset) << PAGE_BITS
                                       : address + offset;
}

#endif
