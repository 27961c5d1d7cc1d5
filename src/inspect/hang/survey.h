/* Some processes at one moment: what each thread waits for, and the verdict on them all. */
#ifndef INSPECT_HANG_SURVEY_H
#define INSPECT_HANG_SURVEY_H

#include "base/error.h"
#include "base/map.h"
#include "decode/decode.h"
#include "inspect/hang/wait.h"
#include "inspect/snapshot.h"
#include "stack/unwinder.h"

/* How long threads are watched before the snapshot. */
#define WATCH_TIME (200 * MILLISECOND)

enum condition {
    CONDITION_BLOCKED, /* it slept throughout the watch */
    CONDITION_ACTIVE,
    CONDITION_SPINNING, /* it used the CPU, and never slept */
    CONDITION_STOPPED,  /* by a signal, or by its tracer */
    CONDITION_UNINTERRUPTIBLE,
};

enum stuckness {
    STUCK_NOT,
    STUCK_LIKELY, /* but for a timeout, or a thread that shows no sign of helping */
    STUCK_SURELY,
};

struct surveyed_thread {
    struct surveyed_process *process;
    const struct snapshot_thread *shot;
    pid_t inner_tid;
    enum condition condition;
    unsigned cpu_percent;
    struct party tracer;   /* that has stopped it; no pid if none has */
    char *kernel_function; /* in which it sleeps; NULL if unknown */
    struct stack *stack;
    struct call call; /* no name if it is in none */
    struct decoded_call *decoded;
    struct wait wait;

    /* The verdict. */
    size_t index; /* among all threads */
    enum stuckness stuckness;
    struct finding *finding; /* that it is part of, or waits on; NULL if none */
    bool is_dependent;       /* it only waits on that */
};

typedef VECTOR(struct surveyed_thread *) thread_list;

struct surveyed_process {
    pid_t pid, parent;
    char name[16];
    bool is_outsider;     /* not asked about, but waited for. It is never stopped. */
    bool is_unresponsive; /* so its snapshot has no memory, and it is never stopped */
    bool has_exited;
    struct snapshot *snapshot; /* NULL if it cannot be read */
    thread_list threads;
};

/* From the gravest. */
enum finding_kind {
    FINDING_DEADLOCK,
    FINDING_ABANDONED, /* locks whose owners are gone */
    FINDING_STUCK,     /* the threads of a process all wait for each other, by no known cycle */
    FINDING_STOPPED,
    FINDING_UNINTERRUPTIBLE,
    FINDING_SPINNING,
    FINDING_WAITING, /* for something that is free to act */
};

/* What might yet end a deadlock. */
enum { ESCAPE_BY_TIMEOUT = 1 << 0, ESCAPE_BY_OTHER_THREAD = 1 << 1 };

struct finding {
    enum finding_kind kind;
    unsigned escapes;
    thread_list members, dependents;
};

struct survey_options {
    struct decode_options decoding;
    struct unwinder_options unwinding;
};

struct survey {
    VECTOR(struct surveyed_process *) processes;
    struct map by_pid, by_tid;
    VECTOR(struct finding *) findings; /* in the order of their kinds */
    bool is_live;
    nanoseconds time, paused;
    pid_t shortened; /* as in struct pause */
    struct decode_pool pool;
};

/* Of processes and their descendants. Free the survey whether or not this succeeds. */
struct error *survey_live(struct survey *survey, const pid_t *pids, size_t count,
                          const struct survey_options *options) MUST_CHECK;

/* The core must outlast the survey. */
void survey_core(struct survey *survey, struct snapshot *core,
                 const struct survey_options *options);

void survey_free(struct survey *survey);

/* For the parts of the survey. */

struct surroundings;

struct surveyed_process *survey_add_process(struct survey *survey, pid_t pid);

/* Finds the stacks, the waits and the verdict, once each thread has its condition. */
void survey_conclude(struct survey *survey, struct surroundings *surroundings,
                     const struct survey_options *options);

/* Gives the process the threads of its snapshot, and takes them away again. */
void survey_add_threads(struct survey *survey, struct surveyed_process *process);
void survey_drop_threads(struct survey *survey, struct surveyed_process *process);

static inline struct surveyed_process *survey_process(const struct survey *survey, pid_t pid)
{
    return map_get(&survey->by_pid, (uint64_t)pid);
}

static inline struct surveyed_thread *survey_thread(const struct survey *survey, pid_t tid)
{
    return map_get(&survey->by_tid, (uint64_t)tid);
}

/* In the order of their processes. The caller frees the list. */
thread_list survey_threads(const struct survey *survey);

bool process_has_finding(const struct surveyed_process *process);

/* An outsider's thread is reported only as a part of the trouble. */
static inline bool thread_is_reported(const struct surveyed_thread *thread)
{
    return !thread->process->is_outsider || thread->finding;
}

static inline bool process_is_reported(const struct surveyed_process *process)
{
    return !process->is_outsider || process_has_finding(process);
}

#endif
