/* What /proc says about a thread or process. It may vanish at any moment, so all of this can fail.
 */
#ifndef PROC_PROCFS_H
#define PROC_PROCFS_H

#include "proc/files.h"

#include <signal.h>

/* /proc/TID/NAME, for the caller to free. Every id here is ours, though /proc's may differ. */
char *proc_path(pid_t tid, const char *format, ...) PRINTF_LIKE(2);

/* Appends the contents of /proc/TID/NAME. */
bool proc_read(pid_t tid, const char *name, struct buffer *out);

/* Appends the target of the link /proc/TID/NAME. */
bool proc_read_link(pid_t tid, const char *name, struct buffer *out);

bool proc_read_comm(pid_t tid, struct buffer *out);

/* Signal sets have bit N - 1 for signal N. */
struct proc_status {
    char state;
    pid_t pid, parent, tracer;
    uid_t uid, effective_uid;
    gid_t gid;
    bool has_shadow_stack;
    uint64_t pending, blocked, ignored, caught;
    unsigned seccomp_filters;     /* 1 in strict mode, and on kernels that do not count them */
    bool counts_filters;          /* since Linux 5.9 */
    uint64_t sleeps, preemptions; /* how often it has given up the CPU, and had it taken away */
    uint64_t peak_memory;
};

static inline uint64_t signal_bit(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

static inline bool proc_has_exited(const struct proc_status *status)
{
    return status->state == 'Z' || status->state == 'X';
}

/* Those that do nothing, whether by request or by default. */
static inline uint64_t proc_ignored_signals(const struct proc_status *status)
{
    uint64_t by_default =
        signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH);

    return status->ignored | (by_default & ~status->caught);
}

bool proc_read_status(pid_t tid, struct proc_status *status) MUST_CHECK;

/* False once it has exited, even if nobody has waited for it yet. */
bool proc_is_alive(pid_t tid);

/* For a task that /proc does not show: whether it exists all the same. */
bool proc_is_hidden(pid_t tid);

#define PROC_HIDDEN_CAUSE \
    "/proc hides it, as hidepid does with other users' processes; run trace as root"

/* Whether the signal, were it delivered now, would end the process with a core. */
bool proc_would_dump_core(pid_t tid, int signal);

/* The caller frees these. */
pid_list proc_processes(void);
pid_list proc_threads(pid_t pid);
pid_list proc_children(pid_t pid);

/* The leader, or another thread if that has exited; 0 if all have. */
pid_t proc_live_thread(pid_t pid);

/* Whether two tasks have one address space, or two descriptors one open file. Where the kernel
 * will not say, they are judged by how they look, and only a file that has a lock can be told. */
bool proc_shares_memory(pid_t tid, pid_t other);
bool proc_shares_file(pid_t tid, int fd, pid_t other, int other_fd);

/* An entry of the auxiliary vector, or 0. */
uint64_t proc_auxv(pid_t tid, size_t word_size, uint64_t key);

/* A descriptor of ours for the file that a process has open, or -1. That takes Linux 5.6, and a
 * container may forbid it. */
int proc_borrow_fd(pid_t pid, int fd);

#endif
