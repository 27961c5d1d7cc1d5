/* One process at one moment, whether it is alive or in a core file. */
#ifndef INSPECT_SNAPSHOT_H
#define INSPECT_SNAPSHOT_H

#include "arch/unwind.h"
#include "proc/maps.h"

struct snapshot_syscall {
    const struct abi *abi; /* NULL if the thread is in none */
    uint64_t number, arguments[SYSCALL_ARGUMENTS];
};

struct snapshot_thread {
    pid_t tid;
    pid_t inner_tid; /* in its own pid namespace, which is what its memory holds */
    char name[16];
    int signal;      /* that it was about to get, or 0 */
    int stop_signal; /* that has stopped its process, or 0 */
    struct snapshot_syscall syscall;

    /* A live thread that was left asleep has no registers. Its frame then knows only the program
     * counter, the stack pointer and the arguments of its syscall, or nothing if it has woken. */
    bool has_registers;
    struct registers registers;
    struct innermost_frame frame;
    remote_addr thread_pointer; /* 0 if unknown */
};

struct snapshot {
    pid_t pid;
    pid_t live_tid; /* a thread by which /proc knows the process; 0 for a core */
    const struct abi *abi;
    VECTOR(struct snapshot_thread) threads;
    struct maps maps;

    /* Returns how many bytes lie before the first that is missing. */
    size_t (*read)(struct snapshot *snapshot, remote_addr address, void *bytes, size_t size);

    /* The next part of a mapping, from this address on, that may hold data of the process's own. It
     * is empty if there is none. */
    struct extent (*find_data)(struct snapshot *snapshot, const struct mapping *mapping,
                               remote_addr from);

    /* The very file that was mapped, open for reading, or -1. */
    int (*open_file)(struct snapshot *snapshot, const struct mapping *mapping);

    /* Frees all of it. */
    void (*close)(struct snapshot *snapshot);
};

/* The call as the decoder takes it. The source is for the arguments that are in memory. */
struct call snapshot_call(const struct snapshot_syscall *syscall, struct source *source);

MUST_CHECK static inline bool snapshot_read(struct snapshot *snapshot, remote_addr address,
                                            void *bytes, size_t size)
{
    return snapshot->read(snapshot, address, bytes, size) == size;
}

/* A little-endian integer; 0 if it cannot be read. */
static inline uint64_t snapshot_word(struct snapshot *snapshot, remote_addr address, size_t size)
{
    uint64_t word = 0;

    return snapshot_read(snapshot, address, &word, size) ? word : 0;
}

#endif
