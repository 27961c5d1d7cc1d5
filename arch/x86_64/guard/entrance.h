/* What the resident allocator's assembly code, its C code and the tracer agree on. */
#ifndef ARCH_X86_64_GUARD_ENTRANCE_H
#define ARCH_X86_64_GUARD_ENTRANCE_H

/* The image has this much room, and struct control follows. */
#define RESIDENT_CODE_SIZE 0x4000

#define STRIPE_BITS 6
#define STRIPE_SIZE 64
#define STRIPE_COUNTDOWN 0
#define STRIPE_PASSED 8
#define CONTROL_WATCHED_START (STRIPE_SIZE << STRIPE_BITS)
#define CONTROL_WATCHED_SIZE (CONTROL_WATCHED_START + 8)
#define HOOK_ORIGINAL 8

#ifndef __ASSEMBLER__

#include <stdint.h>

/* By where a function has its size, or its block. In the order of the image's header. */
enum entrance {
    ENTRANCE_SIZE_FIRST,
    ENTRANCE_SIZE_SECOND,
    ENTRANCE_SIZE_THIRD,
    ENTRANCE_PRODUCT,
    ENTRANCE_BLOCK,
    ENTRANCE_BLOCK_AND_SIZE,
    ENTRANCE_BUFFER_SECOND,
    ENTRANCE_ALWAYS,
    ENTRANCES,
};

/* Offsets in the image. */
struct resident_header {
    uint32_t entrances[ENTRANCES];
    uint32_t request_point; /* where a thread stands when its request reaches the tracer */
};

enum { KEPT_REGISTERS = 6 };

/* The registers at a function's entry, which lie just below its return address. */
struct entry {
    uint64_t arguments[6];
    uint64_t result;
    uint64_t kept[KEPT_REGISTERS]; /* rbx, rbp, r12 to r15 */
};

#endif
#endif
