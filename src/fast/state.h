/* The parts of the in-process path, to each other. */
#ifndef FAST_STATE_H
#define FAST_STATE_H

#include "arch/x86_64/agent.h"
#include "arch/x86_64/trampoline.h"
#include "fast/agent/protocol.h"
#include "fast/fast.h"
#include "fast/lifeline.h"
#include "fast/plan/recording.h"
#include "fast/ticks.h"
#include "probe/shortcut.h"

#define FAULT_SIGNALS (signal_bit(SIGSEGV) | signal_bit(SIGBUS))

/* Those that we can cause. If one is blocked or ignored then, the kernel unblocks it and resets its
 * action before the tracer hears of it. */
#define FORCED_SIGNALS (FAULT_SIGNALS | signal_bit(SIGSYS) | signal_bit(SIGTRAP))

typedef VECTOR(struct runner *) runner_list;

struct fast {
    struct bypass bypass;
    struct fast_options options;
    struct fast_counts counts;
    struct lifelines lifelines;
    struct tick_clock clock;
    struct map plans;           /* struct plan, by description */
    struct host *orphan_origin; /* of the latest task to be killed in the middle of a fork */
    struct map runners;         /* by their own addresses */

    /* For reading rings. */
    runner_list writers; /* those that are bound, or have only just stopped; but no sleepers */
    VECTOR(struct host *) dormant; /* those that have sleepers */
    runner_list queue;             /* a heap of those with records, by the time of the next */
    nanoseconds last_look, pause;
    struct recording recording;
    struct source facts; /* what the recording falls back on */
    struct task *replayed;
    _Alignas(struct record) uint8_t record[MAX_RECORD];
};

/* Memory that we have mapped in the program. */
struct area {
    remote_addr start, end;
    remote_addr next; /* in one for trampolines: where the unused part begins; otherwise 0 */
};

/* A lane, in our address space and in the program's. */
struct lane_place {
    struct lane *lane;
    remote_addr address;
    off_t offset; /* in the shared file */
};

/* An instruction that can be overwritten by a jump to its trampoline. */
struct detour {
    remote_addr address;
    uint8_t original[MAX_INSTRUCTION_LENGTH + 64]; /* all that the jump and the copies rely on */
    size_t span;
    uint8_t opcode; /* the program's first byte, which in original may be a breakpoint */
    struct code jump;
    size_t jump_span; /* with the bytes that it borrows */
    bool is_applied;
    control_offset hook; /* 0 if it leads to a syscall */
    struct trampoline trampoline;
};

/* One address space. */
struct host {
    struct fast *fast;
    size_t references;
    pid_t pid;  /* the process that it belongs to; a vfork child is only a guest */
    int memory; /* an fd */
    enum { HOST_COLD, HOST_INSTALLED, HOST_UNFIT, HOST_UNWANTED } state;
    unsigned stops;   /* while it is cold */
    unsigned changes; /* of what decides whether its threads are fit */
    size_t bound, recalls;
    bool has_volunteer; /* a thread will be parked so that the areas can be unmapped */
    bool has_leftovers; /* its areas are those of its parent */
    bool keeps_areas;   /* a jump into them could not be removed */
    bool ignores_sigsys, runs_go;
    VECTOR(struct area) areas;
    runner_list runners;
    struct map sleepers; /* struct runner, by the number of its lane */

    /* Once it is installed. */
    remote_addr agent, control_address, shared_end;
    int shared; /* an fd */
    size_t shared_size;
    struct control *control;
    VECTOR(struct iovec) views; /* our mappings of the file */
    VECTOR(struct lane_place) free_lanes;
    size_t heap_used;
    struct map plans; /* struct instructions, by description */

    VECTOR(struct detour *) detours;
    struct detoured_ranges detoured;
    struct map visits;            /* how often each place has stopped a thread */
    struct map capturing_returns; /* a set of addresses */
    struct map callers;           /* a set of those that the agent knows */
    size_t known_returns;
    struct shortcut shortcut;
};

/* A task's bypass_state. */
struct runner {
    struct fast *fast;
    struct task *task;
    struct host *host;       /* NULL if we have no business in it */
    size_t index;            /* among the host's runners */
    struct lane_place place; /* its lane is NULL until it has one */

    bool is_bound; /* it runs with the agent, and with its other syscalls dispatched */
    bool is_unfit, is_recalling;
    bool has_counter;   /* it is known that it may read the CPU's */
    bool owes_ignoring; /* of SIGSYS, in actions that it got from a process with the agent */
    bool wants_lane;    /* at the interrupt stop that it has asked for */
    unsigned checked;   /* the host's changes when the next three were found out */
    bool is_fit, catches_dispatch, ignores_faults;
    uint64_t blocked; /* while it is bound */

    /* These last until it is resumed. */
    enum { NEXT_ANYTHING, NEXT_STOPS, NEXT_SENT_IN } next;
    bool owes_mask;  /* every signal is blocked, in place of those in `blocked` */
    unsigned streak; /* of calls that had to stop, with none in process between them */

    /* Of its ring. */
    uint64_t head, tail, next_ticks;
    uint64_t passed_before;
    bool is_writer, is_in_call, has_bell;
    nanoseconds quiet_since; /* 0 if it had records at the last look */
};

static inline struct runner *runner_of(const struct task *task)
{
    return task->bypass_state;
}

/* host.c */
struct host *host_new(struct fast *fast, const struct task *task);
struct host *host_share(struct host *host);
void host_release(struct host *host);

/* For a forked child: takes the parent's detours out of it. */
void host_disown(struct host *child, const struct host *parent);

/* Says why, and leaves the process to ordinary stops. */
void host_refuse(struct host *host, const struct task *task, const char *reason);

/* Whether it has stopped so often that the agent would pay. */
bool host_is_warm(const struct host *host);

/* Counts a stop at this place. Returns whether it is time to try a detour, or to try again. */
bool host_count_visit(struct host *host, remote_addr address);

/* install.c. The task must be able to run syscalls. */

/* Gives the thread a lane if it wants one, and its process the agent if need be. */
void install_runner(struct runner *runner);
bool install_must_wait(const struct runner *runner);
void install_release_lane(struct runner *runner);

/* Frees our side of the shared memory. */
void install_release(struct host *host);

/* areas.c */

/* Runs a syscall that maps this much memory, and notes the area. Returns 0 if it fails. */
remote_addr areas_map(struct host *host, struct task *task, const char *syscall, size_t size,
                      const uint64_t arguments[SYSCALL_ARGUMENTS]);

/* Room for code that starts between lowest and highest, or 0. */
remote_addr areas_take(struct host *host, struct task *task, remote_addr lowest,
                       remote_addr highest, size_t size, bool may_cramp_heap);
bool areas_hold(const struct host *host, remote_addr address);
void areas_unmap(struct host *host, struct task *task);

/* binding.c */
bool binding_take(struct task *task);

/* The registers are for the caller to write. */
void binding_end(struct runner *runner, struct registers *registers);
void binding_on_syscall(struct runner *runner);
bool binding_may_go_on(struct task *task, int signal);
void binding_end_recall(struct runner *runner);

/* For a thread with a lane, which must be able to run syscalls. */
void binding_check_counter(struct runner *runner);

/* Whether the kernel can dispatch the syscalls of this stopped task, which has no such setting. */
bool binding_is_supported(const struct task *task);

/* ignoring.c */

/* The task must be able to run syscalls, and no thread of its process be bound. */
void ignoring_restore(struct task *task);
bool ignoring_is_inherited(const struct host *parent, uint64_t clone_flags);

/* Before its result is reported. */
void ignoring_on_sigaction(struct runner *runner);

/* stops.c */
enum stop_verdict stops_on_stop(struct task *task, int status);

/* rings.c */
void rings_init(struct fast *fast);
void rings_add_writer(struct runner *runner);

/* Reports what every thread has recorded until now, and all that a stopped one has. */
void rings_drain(struct fast *fast, struct runner *stopped);
nanoseconds rings_catch_up(struct bypass *bypass);

/* Of a stopped thread: whether its newest record was published in this visit to the agent; and
 * takes that back, unless it has been reported. */
bool rings_has_published(const struct runner *runner, struct agent_visit visit);
void rings_retract(struct runner *runner);

/* sleepers.c */

/* Fewer rings than this are quickly read. */
enum { MANY_WRITERS = 64 };

/* Of a writer whose head was read after now: whether it is to be taken off the list. */
bool sleepers_admit(struct runner *runner, bool is_quiet, nanoseconds now);

/* These put sleepers back on the list of writers. */
void sleepers_wake(struct runner *runner);
void sleepers_answer_bells(struct fast *fast);

/* treatment.c */

/* Tells the agent, if it does not know yet. */
enum treatment treatment_of_syscall(struct runner *runner, uint64_t number);
struct instructions treatment_of_function(struct host *host, const struct call_desc *desc);
bool treatment_captures_return(struct fast *fast, const struct call_desc *desc);

/* From now on, these calls stop. */
void treatment_demote(struct host *host, const struct call *call);
void treatment_forget_syscalls(struct host *host);
void treatment_free(struct fast *fast);

/* Copies something into the control block. Returns 0 if that is full. */
control_offset control_add(struct host *host, const void *bytes, size_t size);

/* detours.c */

/* Code as it would be without our detours; shorter if the memory ends. */
size_t detours_read(const struct host *host, remote_addr address, uint8_t *bytes, size_t size);
void detours_hide(const struct host *host, remote_addr address, uint8_t *bytes, size_t size);

/* Makes a trampoline for code whose first instruction has this length, but writes no jump yet.
 * NULL if there is no room, or the instructions cannot be moved. */
struct detour *detour_new(struct host *host, struct task *task, const struct detoured_code *code,
                          size_t length, bool may_cramp_heap);

/* Other threads may be running, and may meet a breakpoint there meanwhile. A detour cannot be
 * applied if the code has changed, or another relies on it. */
bool detour_apply(struct host *host, struct detour *detour);
void detour_remove(struct host *host, struct detour *detour);

/* The newest at this address, or NULL. */
struct detour *detour_find(const struct host *host, remote_addr address);
struct detour *detour_of_trampoline(const struct host *host, remote_addr pc);

/* One that is applied, and that relies on any of these bytes; or NULL. */
struct detour *detour_overlapping(const struct host *host, remote_addr address, size_t size);

/* Notices those whose code has been unmapped or rewritten. */
void detours_check(struct host *host);

/* writing.c. Other threads may be running. */

/* Whether this stopped thread's process can be given a detour to a syscall now. */
bool writing_is_safe(const struct runner *writer);

/* A removal cannot be put off, so this first stops the threads that it could harm. */
void writing_remove_now(struct host *host, struct detour *detour);

/* sites.c. At a syscall instruction that was dispatched, and that the agent could have made. */
void sites_on_dispatch(struct runner *runner, remote_addr syscall);

/* functions.c */

struct function_bounds {
    remote_addr start, end; /* both 0 if unknown */
};

/* Of the function that the stopped task is in, if that is in a file's code which nothing writes. */
struct function_bounds functions_find(const struct host *host, const struct task *task,
                                      remote_addr pc);

/* allocations.c */
void allocations_install(struct host *host, const struct task *task);

/* A thread's gate is in its lane while it is bound. */
void allocations_bind(const struct runner *runner);
void allocations_unbind(const struct runner *runner);

void allocations_teach(struct host *host, const struct hit *hit);
void allocations_forget(struct host *host);
void allocations_count_sample(struct host *host, remote_addr address, int change);

/* These fail if the record makes no sense. */
bool allocations_replay_call(struct runner *runner, const struct allocator_record *record);
bool allocations_replay_end(struct runner *runner, const struct allocator_end_record *record);

/* hooks.c */
void hooks_init(struct host *host);

/* Removes the detours, of either kind, that rely on bytes which are about to change. */
void hooks_make_way(struct host *host, remote_addr address, size_t size);

#endif
