#include "sample/poller.h"

#include "desc/lookup.h"
#include "proc/activity.h"
#include "proc/memory.h"

enum { LARGEST_STACK_COPY = 256 << 10 };

struct polled_thread {
    pid_t pid, tid;
    bool is_traced;        /* and runs the program, not the code that launches it */
    bool is_suspended;     /* by job control */
    const struct abi *abi; /* NULL until it is needed */
    struct scheduling schedule;

    /* How much has been given to samples. Our own stops are counted as given. */
    nanoseconds cpu_time;
    uint64_t sleeps, preemptions;
    uint64_t owed; /* to the stack that it has when it next stops */

    /* Its last wait, which goes on unless wait is NULL. */
    struct sampled_wait *wait;
    uint64_t waited;
    struct proc_syscall place;
    const char *wait_name;

    bool needs_registers;        /* some wait could not be unwound without them */
    struct innermost_frame stop; /* at its last stop in a wait */
};

struct poller {
    struct sampling sampling;
    struct engine *engine;
    struct collector *collector;
    struct processes *processes;
    struct map threads;
    nanoseconds period, last_tick, rests_until;
    uint8_t stack[LARGEST_STACK_COPY];
};

bool poller_can(enum profile_kind kind)
{
    return kind != PROFILE_PAGE_FAULTS && kind != PROFILE_CACHE_MISSES;
}

struct poller *poller_new(struct sampling sampling, struct engine *engine,
                          struct collector *collector, struct processes *processes)
{
    struct poller *poller = NEW(struct poller);

    poller->sampling = sampling;
    poller->engine = engine;
    poller->collector = collector;
    poller->processes = processes;
    poller->period = SECOND / sampling.frequency;
    return poller;
}

static void end_wait(struct poller *poller, struct polled_thread *thread)
{
    if (!thread->wait)
        return;
    thread->needs_registers |= thread->wait->is_incomplete;
    collector_end_wait(poller->collector, thread->wait, thread->waited);
    thread->wait = NULL;
    thread->waited = 0;
}

static void forget(struct poller *poller, pid_t tid)
{
    struct polled_thread *thread = map_get(&poller->threads, (uint64_t)tid);

    if (!thread)
        return;
    end_wait(poller, thread);
    collector_count_lost(poller->collector, thread->owed);
    map_remove(&poller->threads, (uint64_t)tid);
    free(thread);
}

void poller_free(struct poller *poller)
{
    map_drain(const struct polled_thread, thread, &poller->threads)
        forget(poller, thread->tid);
    map_free(&poller->threads);
    free(poller);
}

static struct polled_thread *find(struct poller *poller, pid_t pid, pid_t tid)
{
    struct polled_thread *thread = map_get(&poller->threads, (uint64_t)tid);

    if (!thread) {
        thread = NEW(struct polled_thread);
        *thread = (struct polled_thread){.pid = pid, .tid = tid};
        map_put(&poller->threads, (uint64_t)tid, thread);
    }
    return thread;
}

static struct sample *take_sample(struct poller *poller, const struct polled_thread *thread,
                                  const struct innermost_frame *frame)
{
    struct code_map *code =
        processes_code(poller->processes, thread->pid, thread->tid, frame_pc(frame), false);
    remote_addr top = frame_stack_pointer(frame);
    const struct mapping *stack = maps_find(&code->maps, top);
    size_t size = memory_read_some(thread->tid, top, poller->stack,
                                   MIN(stack ? stack->end - top : SIZE_MAX, sizeof poller->stack));
    struct sample *sample = sample_new(0, size);

    memcpy(sample->stack, poller->stack, size);
    sample->code = code;
    sample->tid = thread->tid;
    sample->frame = *frame;
    return sample;
}

/* Waits. */

static bool is_at(const struct innermost_frame *frame, const struct proc_syscall *place)
{
    return frame_pc(frame) == place->pc && frame_stack_pointer(frame) == place->stack_pointer;
}

static void sample_wait(struct poller *poller, const struct polled_thread *thread)
{
    struct innermost_frame frame = thread->stop;

    if (!is_at(&frame, &thread->place))
        frame = frame_at(thread->abi, thread->place.pc, thread->place.stack_pointer);

    struct sample *sample = take_sample(poller, thread, &frame);
    sample->wait = thread->wait;
    sample->wait_name = thread->wait_name;
    collector_add(poller->collector, sample);
}

/* Fails if it is running after all. */
static bool find_wait(const struct poller *poller, struct polled_thread *thread)
{
    struct proc_syscall place;

    thread->abi = thread->abi ?: proc_abi(thread->tid) ?: abis;
    if (!proc_read_syscall(thread->tid, &place))
        return false;

    const struct call_desc *call = abi_syscall_by_number(thread->abi, (uint64_t)place.number);
    const char *name = call ? call->name : place.number < 0 ? "[page fault]" : "[syscall]";

    if (strcmp(name, "restart_syscall") != 0)
        thread->wait_name = name;
    else if (place.pc != thread->place.pc || place.stack_pointer != thread->place.stack_pointer)
        thread->wait_name = engine_interrupted_call(poller->engine, thread->tid) ?: name;
    thread->place = place;
    return true;
}

void poller_note_waits(struct poller *poller, const pid_list *pids)
{
    vector_each(pid, pids) {
        pid_list tids = proc_threads(*pid);

        vector_each(tid, &tids)
            find_wait(poller, find(poller, *pid, *tid));
        vector_free(&tids);
    }
}

static bool begin_wait(struct poller *poller, struct polled_thread *thread, bool is_stopped)
{
    if (!find_wait(poller, thread))
        return false;
    if (is_stopped)
        thread->wait_name = "[stopped]";
    thread->wait = NEW(struct sampled_wait);
    sample_wait(poller, thread);
    return true;
}

/* Ticks. */

static uint64_t take_count(uint64_t *given, uint64_t now)
{
    uint64_t more = now > *given ? now - *given : 0;

    *given += more;
    return more;
}

static void count_waiting(struct poller *poller, struct polled_thread *thread, uint64_t ticks,
                          uint64_t sleeps)
{
    thread->waited += poller->sampling.kind == PROFILE_CONTEXT_SWITCHES
                          ? take_count(&thread->sleeps, sleeps)
                          : ticks;
    if ((thread->needs_registers || thread->wait->is_incomplete) && !thread->is_suspended &&
        !is_at(&thread->stop, &thread->place))
        engine_sample(poller->engine, thread->tid);
}

static void count_running(struct poller *poller, struct polled_thread *thread, uint64_t ticks,
                          uint64_t preemptions)
{
    uint64_t periods = (uint64_t)((thread->schedule.running - thread->cpu_time) / poller->period);

    if (poller->sampling.kind == PROFILE_WALL) {
        thread->owed += ticks;
    } else if (poller->sampling.kind == PROFILE_CPU) {
        thread->owed += periods;
        thread->cpu_time += (nanoseconds)periods * poller->period;
    } else if (poller->sampling.kind == PROFILE_CONTEXT_SWITCHES) {
        thread->owed += take_count(&thread->preemptions, preemptions);
    }
    if (thread->owed > 0)
        engine_sample(poller->engine, thread->tid);
}

/* Without the scheduler's figures, the time is only to a tick of the kernel's clock. */
static struct scheduling read_schedule(pid_t tid)
{
    struct scheduling schedule;
    struct proc_activity activity;

    if (!proc_read_scheduling(tid, &schedule) && proc_read_activity(tid, &activity))
        schedule.running = activity.user_time + activity.system_time;
    return schedule;
}

static void look_at(struct poller *poller, struct polled_thread *thread, uint64_t ticks)
{
    struct scheduling before = thread->schedule;
    struct proc_status status;

    thread->schedule = read_schedule(thread->tid);
    if (thread->wait && before.runs != 0 && before.runs == thread->schedule.runs) {
        count_waiting(poller, thread, ticks, thread->sleeps);
        return;
    }
    end_wait(poller, thread);
    if (!proc_read_status(thread->tid, &status) || proc_has_exited(&status))
        return;

    /* A stop for the engine is no wait of the program's. */
    thread->is_suspended &= status.state == 't';
    bool runs = status.state == 'R' || (status.state == 't' && !thread->is_suspended);
    if (!runs && poller->sampling.kind == PROFILE_CPU)
        return;
    if (!runs && begin_wait(poller, thread, thread->is_suspended || status.state == 'T'))
        count_waiting(poller, thread, ticks, status.sleeps);
    else
        count_running(poller, thread, ticks, status.preemptions);
}

/* A tick that comes late counts for all that were missed. With very many threads we rest for as
 * long as we have looked, so that the engine can serve their stops. */
nanoseconds poller_keep_time(struct poller *poller)
{
    nanoseconds now = clock_now();

    poller->last_tick = poller->last_tick ?: now;

    nanoseconds ticks = (now - poller->last_tick) / poller->period;
    if (ticks > 0 && now >= poller->rests_until) {
        poller->last_tick += ticks * poller->period;
        map_each(struct polled_thread, thread, &poller->threads)
            if (thread->is_traced)
                look_at(poller, thread, (uint64_t)ticks);
        poller->rests_until = 2 * clock_now() - now;
    }
    return MAX(poller->last_tick + poller->period, poller->rests_until);
}

void poller_catch_up(struct poller *poller)
{
    poller->rests_until = 0;
    poller_keep_time(poller);
}

bool poller_awaits_stops(const struct poller *poller)
{
    map_each(const struct polled_thread, thread, &poller->threads)
        if (thread->owed > 0)
            return true;
    return false;
}

/* Events. */

static void on_stop(struct poller *poller, struct polled_thread *thread)
{
    struct innermost_frame frame;

    if (!arch_read_frame(thread->tid, &frame))
        return;
    thread->sleeps++;
    if (thread->wait && is_at(&frame, &thread->place)) {
        thread->sleeps++;
        thread->stop = frame;
        sample_wait(poller, thread);
    }
    if (thread->owed > 0) {
        struct sample *sample = take_sample(poller, thread, &frame);

        sample->weight = thread->owed;
        thread->owed = 0;
        collector_add(poller->collector, sample);
    }
}

static void begin_thread(struct poller *poller, const struct thread *traced)
{
    struct polled_thread *thread = find(poller, traced->pid, traced->tid);
    struct proc_status status = {0};

    thread->is_traced = proc_read_status(thread->tid, &status);
    thread->sleeps = status.sleeps;
    thread->preemptions = status.preemptions;
    thread->cpu_time = read_schedule(thread->tid).running;
}

void poller_handle(struct poller *poller, const struct event *event)
{
    const struct thread *thread = event->thread;

    switch (event->kind) {
    case EVENT_START:
        processes_add_thread(poller->processes, thread->pid, 0);
        if (event->start.cause != START_LAUNCHED)
            begin_thread(poller, thread);
        break;
    case EVENT_EXEC:
        forget(poller, event->exec.former_tid);
        forget(poller, thread->tid);
        processes_exec(poller->processes, thread->pid);
        begin_thread(poller, thread);
        break;
    case EVENT_SAMPLE:
        on_stop(poller, find(poller, thread->pid, thread->tid));
        break;
    case EVENT_STOP:
        find(poller, thread->pid, thread->tid)->is_suspended = true;
        break;
    case EVENT_EXIT:
    case EVENT_DETACH:
        forget(poller, thread->tid);
        processes_remove_thread(poller->processes, thread->pid);
        break;
    default:
        break;
    }
}
