/* The notes of a core file: the kernel's, for either word size, and our own. */
#ifndef INSPECT_CORE_FORMAT_H
#define INSPECT_CORE_FORMAT_H

#include "inspect/snapshot.h"

#include <elf.h>

/* Offsets in NT_PRSTATUS. Each id is followed by that of the parent, the group and the session. */
struct status_layout {
    size_t signal, pending, blocked, id, registers;
};

static inline struct status_layout status_layout(size_t word)
{
    return (struct status_layout){12, 16, 16 + word, 16 + 2 * word, 32 + 10 * word};
}

/* Offsets in NT_PRPSINFO. The user's id and the group's take half a word each. */
struct process_layout {
    size_t state, user, id, name, arguments, size;
};

static inline struct process_layout process_layout(size_t word)
{
    return (struct process_layout){
        1, 2 * word, 3 * word, 3 * word + 16, 3 * word + 32, 3 * word + 112};
}

/* Some readers look only at a note's type, so ours are unlike any other's. */
#define OWN_NOTES "TRACE"
enum { NOTE_THREAD = 0x54520001, NOTE_MAPPINGS };

/* After each NT_PRSTATUS, whose ids are those of the thread's own pid namespace. */
struct thread_note {
    int32_t pid, tid;
    char name[16];
    uint32_t has_registers;
    uint32_t audit_arch; /* of its syscall; 0 if it is in none */
    uint64_t number, arguments[SYSCALL_ARGUMENTS];
    uint64_t known_registers;
    uint64_t thread_pointer;
};

enum mapping_flag {
    MAPPING_READABLE = 1 << 0,
    MAPPING_WRITABLE = 1 << 1,
    MAPPING_EXECUTABLE = 1 << 2,
    MAPPING_SHARED = 1 << 3,
    MAPPING_ZERO_FILLED = 1 << 4, /* what the core does not have of it is zero */
    MAPPING_WITHHELD = 1 << 5,    /* by MADV_DONTDUMP */
};

/* NOTE_MAPPINGS has one for each mapping. The path follows, with a NUL. */
struct mapping_note {
    uint64_t start, end, offset;
    uint32_t flags, path_size;
};

#endif
