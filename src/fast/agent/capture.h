/* Runs a capture plan: copies the memory that decoding a call will ask for. This runs inside the
 * program, so it is freestanding, and it treats a plan as trusted. */
#ifndef FAST_AGENT_CAPTURE_H
#define FAST_AGENT_CAPTURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CAPTURE_ARGUMENTS = 6,
    CAPTURE_STACK_ARGUMENTS = 8, /* how far above the stack pointer a function's others are */
    PIECE_ALIGNMENT = 8,
};

/* What is captured is a run of pieces, each padded to the alignment. */
struct piece {
    uint64_t address; /* or a fact */
    uint64_t size;
    uint8_t bytes[];
};

/* Addresses that no memory has. */
#define PIECE_FLOATS UINT64_MAX      /* uint64_t[8]: the low half of each floating-point register */
#define PIECE_ERRNO (UINT64_MAX - 1) /* int */

struct capture {
    const uint64_t *arguments; /* the registers, as they were at entry */
    uint64_t stack_pointer;    /* at entry */
    uint64_t result;
    const uint8_t *entry, *entry_end; /* at a syscall's exit: the pieces of its entry */
    uint8_t *next, *limit;            /* the room for new pieces */
    bool may_fault;                   /* memory may be read directly: a fault ends the capture */
};

struct step;

/* Returns false if the call needs an ordinary stop. */
bool capture_run(const struct step *steps, struct capture *capture);

/* Whoever links capture_run supplies these. */

/* For use unless may_fault. Returns how many bytes lie before the first fault. */
size_t capture_read_carefully(void *bytes, uint64_t address, size_t size);
bool capture_is_netlink(int fd);
void capture_floats(uint64_t registers[8]);
bool capture_errno(const struct capture *capture, int *error);

#endif
