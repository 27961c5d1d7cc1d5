/* What the user wants done to some syscalls. */
#ifndef ENGINE_INJECTION_H
#define ENGINE_INJECTION_H

#include "event/selection.h"

enum { MAX_POKE_SIZE = 1024 };

/* Bytes to write where an argument points. */
struct poke {
    uint8_t bytes[MAX_POKE_SIZE];
    size_t size; /* 0 for none */
};

/* What to do at a call's entry, or at its exit. */
struct meddling {
    struct poke pokes[SYSCALL_ARGUMENTS];
    bool delays;
    nanoseconds delay;
};

struct injection {
    struct syscall_set syscalls;

    /* Each thread counts its calls of each syscall, from 1. */
    uint64_t first, last, step;

    bool replaces; /* the call does not run, and has this result or error */
    uint64_t result;
    int error;
    const char *stand_in; /* a harmless syscall to make in its place, or NULL */

    int signal; /* to send at the entry, or 0 */
    struct meddling entry, exit;
};

/* Where several name a syscall, the last applies. */
typedef VECTOR(struct injection *) injection_list;

#endif
