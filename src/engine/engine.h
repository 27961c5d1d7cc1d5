/* The ptrace engine: controls threads, and turns their stops into events.
 *
 * One thread must make all these calls, and must exit when engine_run returns. The kernel then
 * releases the threads that are still blocked in a syscall, which is the only way to detach from
 * them without interrupting the call. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "base/error.h"
#include "engine/injection.h"
#include "event/event.h"
#include "proc/procfs.h"

enum filter_mode { FILTER_AUTOMATIC, FILTER_REQUESTED, FILTER_NEVER };

struct engine_options {
    struct syscall_set syscalls; /* if empty, and there is no extension, no syscall stops */
    enum filter_mode filter;
    injection_list injections; /* into selected syscalls. Signals need FILTER_NEVER. */
    bool follow_threads, follow_processes;
    bool detach_on_exec;
    bool kill_on_exit; /* the tasks die with the engine, unless it has let them go */
    bool locations;    /* keep each thread's up to date */
    bool system_time;  /* measure it for each call */
    bool cpu_time;     /* measure it for each process */
    bool hints;        /* point out what goes untraced */
};

/* How the engine speaks to whoever runs it. */
struct engine_client {
    void (*handle)(struct engine_client *client, const struct event *event);

    /* Narrows the selected syscalls, at their entry. May be NULL. */
    bool (*wants)(struct engine_client *client, const struct thread *thread,
                  const struct call *call);

    /* Describes each stop. May be NULL. */
    void (*debug)(struct engine_client *client, const char *message);

    /* One line for the user. It may quote names that a program chose. */
    void (*notice)(struct engine_client *client, const char *message);

    /* After wakeup_now, or the time given to engine_wake_by. */
    void (*wake)(struct engine_client *client);

    /* After engine_freeze, with the threads that have stopped. One in uninterruptible sleep may
     * not have. They go on when this returns, or are let go if it calls engine_leave. */
    void (*frozen)(struct engine_client *client, const struct thread *const *threads, size_t count);

    /* There will be no more events or notices. If it lingers, the engine goes on serving threads
     * that its seccomp filter has made dependent on it. */
    void (*trace_ended)(struct engine_client *client, bool lingers);

    void (*program_ended)(struct engine_client *client, int wait_status);
};

struct engine;
struct extension;

/* extension may be NULL. */
struct engine *engine_new(const struct engine_options *options, struct engine_client *client,
                          struct extension *extension);
void engine_free(struct engine *engine);

struct credentials {
    uid_t uid;
    gid_t gid, *groups;
    size_t group_count;
};

struct program {
    char *path;
    char **argv, **environment;
    struct credentials *user; /* NULL to keep ours */
    bool is_text;             /* so the shell can run it if the kernel cannot */
    void (*prepare)(void);    /* runs in the new process, before the exec */
};

/* Starts the program as a child, in our process group. It must outlast the engine. */
struct error *engine_launch(struct engine *engine, const struct program *program,
                            pid_t *pid) MUST_CHECK;

/* The same in a process that exists already. It calls program_become with one end of a channel,
 * and exits with 1 if the other is closed before the launch. */
bool program_open_channel(int ends[2]) MUST_CHECK;
_Noreturn void program_become(const struct program *program, int channel);
struct error *engine_launch_in(struct engine *engine, const struct program *program, pid_t pid,
                               int channel) MUST_CHECK;

/* Lets such a process exec with no tracer, and returns once it has. */
struct error *program_release(const struct program *program, int channel) MUST_CHECK;

/* Attaches to each thread, or to all of its process when following threads. If any is refused,
 * none is shown, and engine_run lets the others go. */
struct error *engine_attach(struct engine *engine, const pid_list *tids) MUST_CHECK;

/* Returns when nothing is left to serve. */
void engine_run(struct engine *engine);

/* Ends the trace, and undoes what was done to the programs. For the client's callbacks, or before
 * engine_run. */
void engine_leave(struct engine *engine);

/* Asks for an EVENT_SAMPLE, during which the thread is stopped. A wait that this interrupts is
 * started again. */
void engine_sample(struct engine *engine, pid_t tid);

/* The name of what the thread's restart_syscall goes on with, or NULL. */
const char *engine_interrupted_call(const struct engine *engine, pid_t tid);

/* Stops every thread in the same way, and then calls the client's frozen. The thread whose event is
 * being handled stays where it is. */
void engine_freeze(struct engine *engine);

/* A process that is finishing a transfer which tracing cut short, or 0. If the engine left now, the
 * program would get the short count. */
pid_t engine_process_in_transfer(const struct engine *engine);

/* The call that a stopped thread is to be sent back to finish, or NULL. */
const struct call *engine_transfer_of(const struct engine *engine, pid_t tid);

/* Kills every task. */
void engine_kill(struct engine *engine);

void engine_wake_by(struct engine *engine, nanoseconds deadline);

#endif
