/* Follows each thread from call to gap to call. One that is quick costs a few comparisons. */
#include "report/slow/watch.h"

#include "base/text.h"
#include "report/subject.h"

#include <errno.h>

enum { FREE_INCIDENTAL_CALLS = 16 };
#define TIME_AN_INCIDENTAL_CALL (200 * MICROSECOND)

static void begin_stretch(struct watch *watch, struct stretch *stretch, nanoseconds time,
                          bool is_watched)
{
    stretch_release(stretch);
    stretch->since = time;
    stretch->measured_at = 0;
    stretch->awaits_look = false;
    stretch->look_due = is_watched ? time + watch->first_look : 0;
    watch_arm(watch, stretch->look_due);
}

/* A thread that has waited for a report to be written starts afresh. */
static nanoseconds time_after_telling(const struct watch *watch, nanoseconds time)
{
    return watch->settings->holds_threads ? clock_now() : time;
}

/* The calls in the midst of a computation would push out those that led to it. */
static bool belongs_in_history(const struct watched_thread *watched)
{
    const struct watched_call *call = &watched->call;

    return watched->history && call->is_selected && call->has_returned &&
           (!call->is_incidental || call->stretch.since - watched->gap.since < SOONEST_LOOK);
}

/* Returns when the thread goes on. */
static nanoseconds conclude_call(struct watch *watch, struct watched_thread *watched,
                                 nanoseconds time)
{
    struct watched_call *call = &watched->call;

    if (call->ended - call->stretch.since >= watch->settings->threshold) {
        watch_arm(watch, time + watch->first_look);
        watch_judge_call(watch, watched);
        time = time_after_telling(watch, time);
        if (call->verdict == VERDICT_SLEEP)
            watched->sleeps.ended = time;
        free(call->subject);
        call->subject = NULL;
    }
    if (belongs_in_history(watched))
        history_commit(watched->history, call->stretch.since, call->ended);
    stretch_release(&call->stretch);
    watched->is_interrupted = false;
    watched->has_reached &= call->is_incidental;
    return time;
}

static struct call_sketch sketch_of(const struct call *call)
{
    if (!call->desc)
        return (struct call_sketch){"an unknown syscall", -1};

    const struct signature *signature = call->desc->signature;
    bool has_fd = signature->argument_count > 0 && signature->arguments[0].type->role == ROLE_FD;
    return (struct call_sketch){call->desc->name, has_fd ? (int)call->registers[0] : -1};
}

static bool continues(const struct watched_call *interrupted, const struct call *call)
{
    return call->return_address == interrupted->pc &&
           call->stack_pointer == interrupted->stack_pointer &&
           (call->number == interrupted->number || strcmp(call->name, "restart_syscall") == 0);
}

/* Returns when the thread goes on. */
static nanoseconds conclude_gap(struct watch *watch, struct watched_thread *watched,
                                nanoseconds end, struct call_sketch next, nanoseconds time)
{
    if (end - watched->gap.since >= watch->settings->threshold) {
        watch_arm(watch, time + watch->first_look);
        watch_judge_gap(watch, watched, end, next);
        time = time_after_telling(watch, time);
    }
    stretch_release(&watched->gap);
    watched->is_stopped = watched->has_reached = false;
    watched->incidental_calls = 0;
    return time;
}

/* A gap that is thick with such calls would be made of our own overhead. */
static bool is_incidental(const struct watch *watch, const struct watched_thread *watched,
                          const struct model_call *call)
{
    return wait_is_incidental(&watch->waits, call, watched->expectations) &&
           watch->settings->sees_all &&
           watched->incidental_calls <
               FREE_INCIDENTAL_CALLS +
                   (call->call->began - watched->gap.since) / TIME_AN_INCIDENTAL_CALL;
}

static void begin_syscall(struct watch *watch, struct watched_thread *watched,
                          const struct model_call *running)
{
    const struct call *began = running->call;
    struct watched_call *call = &watched->call;
    nanoseconds time = began->began;

    if (watched->is_interrupted)
        time = conclude_call(watch, watched, time);
    call->sketch = sketch_of(began);
    call->pc = began->return_address;
    call->stack_pointer = began->stack_pointer;
    call->number = began->number;
    call->is_wanted = !began->unselected && !began->is_launch;
    call->verdict = call->is_wanted ? VERDICT_UNKNOWN : VERDICT_IDLE;
    call->is_incidental = is_incidental(watch, watched, running);
    watched->incidental_calls += call->is_incidental;
    if (!call->is_incidental && !began->is_launch) {
        stretch_drop_late_look(&watched->gap, watch->report.context, began);
        time = conclude_gap(watch, watched, began->began, call->sketch, time);
    }
    watch_arm(watch, time + watch->first_look);
    begin_stretch(watch, &call->stretch, time, call->is_wanted && !call->is_incidental);
    if (!began->desc || !(began->desc->classes & CLASS_PROCESS) || !starts_with(began->name, "ex"))
        return;
    if (strcmp(began->name, "exit") == 0)
        watch_unwind_thread(watch, watched);
    else
        watch_unwind_process(watch, watched->thread->process); /* exec or exit_group */
}

static void on_call_began(struct observer *observer, struct model_call *call)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, call->thread);

    watch_notice_absence(watch, call->call->began);
    if (call->call->library) {
        watched->functions++;
        if (watched->function.look_due == 0)
            watched->function.look_due = call->call->began + watch->first_look;
        watch_arm(watch, watched->function.look_due);
        return;
    }
    if (watched->is_interrupted && continues(&watched->call, call->call)) {
        if (watched->is_stopped) /* the time in a job-control stop is no stall */
            watched->call.stretch.since += call->call->began - watched->call.ended;
        watched->is_interrupted = watched->is_stopped = false;
        watch_arm(watch, watched->call.stretch.look_due);
    } else {
        begin_syscall(watch, watched, call);
    }
    watched->running = call;
}

static bool has_wanted_status(const struct watch *watch, const struct call *call)
{
    unsigned statuses = watch->settings->statuses;

    return statuses == STATUS_ANY ||
           (statuses & call_status(call, call->state == CALL_RETURNED && decode_call_failed(call)));
}

/* What can be known only while the call is at hand. */
static void examine_call(struct watch *watch, struct watched_thread *watched,
                         const struct model_call *ended)
{
    struct report_context *context = watch->report.context;
    struct watched_call *call = &watched->call;

    if (call->verdict == VERDICT_UNKNOWN)
        call->verdict =
            wait_judge(&watch->waits, ended, watched->expectations, watch->settings->holds_threads);
    if (!call->is_selected || (call->verdict == VERDICT_IDLE && !context->verbose))
        return;
    call->subject = call->subject ?: call_subject(&watch->pool, ended);

    /* A thread that stands at the end of a call has the stack that it had inside, and all its
     * registers to unwind it by. One that does not wait for us may have left before our look. */
    struct glimpse *glimpse = context->glimpse(watched->thread->tid);
    if (glimpse && ended->call->state == CALL_RETURNED &&
        context->glimpse_is_at(glimpse, ended->call)) {
        stretch_release(&call->stretch);
        stretch_add_look(&call->stretch, glimpse, call->ended);
        return;
    }
    free(glimpse);
    if (!watch->settings->holds_threads && call->stretch.latest.time > call->ended &&
        !wait_bears_interruption(&watch->waits, ended->call))
        stretch_release(&call->stretch);
}

static void end_syscall(struct watch *watch, struct watched_thread *watched,
                        const struct model_call *ended)
{
    const struct call *part = ended->call;
    struct watched_call *call = &watched->call;
    nanoseconds time = part->ended;

    watched->running = NULL;
    watched->is_interrupted = part->state == CALL_RETURNED && is_restart_error(part->error);
    call->ended = part->ended;
    call->has_returned = part->state == CALL_RETURNED;
    call->is_selected = call->is_wanted && has_wanted_status(watch, part);
    call->error = watched->is_interrupted ? EINTR : part->error;
    if (call->is_incidental &&
        (watched->is_interrupted || watch_sure_duration(watch, call->stretch.since, part->ended) >=
                                        watch->settings->threshold)) {
        call->is_incidental = false;
        stretch_hand_over(&watched->gap, &call->stretch);
        time = conclude_gap(watch, watched, call->stretch.since, call->sketch, time);
    }
    if (part->ended - call->stretch.since >= watch->settings->threshold)
        examine_call(watch, watched, ended);
    if (belongs_in_history(watched))
        history_draft(watched->history, ended, part->number != call->number);
    if (!watched->is_interrupted)
        time = conclude_call(watch, watched, time);
    if (waits_observe(&watch->waits, ended, &watched->expectations))
        watched->sleeps.count = 0;
    if (call->is_incidental)
        return;
    watched->before_gap = call->sketch;
    begin_stretch(watch, &watched->gap, time, watch->settings->sees_all && call->has_returned);
}

static void end_function(struct watch *watch, struct watched_thread *watched,
                         const struct model_call *ended)
{
    const struct call *call = ended->call;
    bool is_wanted = has_wanted_status(watch, call);

    if (is_wanted && call->ended - call->began >= watch->settings->threshold)
        watch_judge_function(watch, watched, ended);
    if (is_wanted && watched->history && call->state == CALL_RETURNED && !watched->is_interrupted) {
        history_draft(watched->history, ended, false);
        history_commit(watched->history, call->began, call->ended);
    }
    if (--watched->functions == 0)
        begin_stretch(watch, &watched->function, 0, false);
}

static void on_call_ended(struct observer *observer, struct model_call *call)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, call->thread);

    watch_notice_absence(watch, call->call->ended);
    if (call->call->library)
        end_function(watch, watched, call);
    else if (watched->running)
        end_syscall(watch, watched, call);
}

static void on_event(struct observer *observer, const struct event *event)
{
    if (event->kind != EVENT_STOP)
        return;
    map_each(struct watched_thread, watched, &watch_of(observer)->threads) {
        if (watched->thread->tid == event->thread->tid) {
            watched->is_stopped = true;
            watched->gap.look_due = 0;
        }
    }
}

/* Only one that is about to kill comes with a stack. */
static void on_signal(struct observer *observer, struct model_thread *thread,
                      const struct event *event)
{
    if (event->stack)
        watch_unwind_process(watch_of(observer), thread->process);
}

static void on_process_began(struct observer *observer, struct model_thread *thread UNUSED,
                             struct model_thread *creator)
{
    if (creator)
        ((struct watched_thread *)NOTE(observer, creator))->expectations.has_forked = true;
}

static void on_thread_began(struct observer *observer, struct model_thread *thread)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, thread) = NEW(struct watched_thread);

    watched->thread = thread;
    if (watch->settings->context > 0)
        watched->history = history_new(watch->settings->context, watch->report.context->json);
    map_put(&watch->threads, (uintptr_t)thread, watched);
    watch->threads_seen++;
    watch->tells_on_reaching = false;
    for (struct stall_listener *at = *watch->settings->listeners; at; at = at->next)
        watch->tells_on_reaching |= at->reached != NULL;
    begin_stretch(watch, &watched->gap, clock_now(), watch->settings->sees_all);
}

static void on_thread_ended(struct observer *observer, struct model_thread *thread)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, thread);
    nanoseconds now = clock_now();

    if (watched->is_interrupted)
        conclude_call(watch, watched, now);

    /* Without a look, nothing says that the thread ever ran again. */
    if (watched->gap.latest.time != 0 && now - watched->gap.since >= watch->settings->threshold)
        watch_judge_gap(watch, watched, now, (struct call_sketch){0});
    stretch_release(&watched->call.stretch);
    stretch_release(&watched->gap);
    stretch_release(&watched->function);
    history_free(watched->history);
    map_remove(&watch->threads, (uintptr_t)thread);
    free(watched->call.subject);
    free(watched);
}

static void on_file_closed(struct observer *observer, struct open_file *file)
{
    waits_forget_file(&watch_of(observer)->waits, file);
}

/* Their paths are gone by the time that one is known to be slow. */
static void add_calls_with_paths(struct syscall_set *set)
{
    struct syscall_set calls;

    memset(&calls, true, sizeof calls);
    syscall_set_keep_classes(&calls, CLASS_FILE);
    syscall_set_add(set, &calls);
}

static void declare(struct report_needs *needs, const void *given)
{
    const struct stall_settings *settings = given;

    needs->selection = needs->samples = needs->signal_stacks = needs->model.sockets = true;
    syscall_set_add_names(&needs->model.calls, "restart_syscall");
    needs->model.transfers |= settings->sees_all || settings->sees_functions;
    if (!settings->holds_threads)
        add_calls_with_paths(&needs->model.decoded);
    if (settings->context > 0) {
        memset(&needs->model.decoded, true, sizeof needs->model.decoded);
        needs->model.decoded_functions = true;
    }
}

static struct error *start(struct report *report)
{
    struct watch *watch = watch_of(&report->observer);

    watch->settings = report->settings;
    watch->first_look = MAX(watch->settings->threshold / 2, SOONEST_LOOK);
    waits_init(&watch->waits, &report->observer, watch->settings->sees_all);
    return NULL;
}

static void finish(struct report *report)
{
    struct watch *watch = watch_of(&report->observer);

    if (watch->doubtful > 0 && watch->settings->prints && report->context->verbose) {
        auto_free char *text = xasprintf("%llu pauses are left out: they were trace's own doing",
                                         (unsigned long long)watch->doubtful);
        report->context->notice(report->context, text);
    }
    waits_free(&watch->waits);
    decode_pool_free(&watch->pool);
    map_free(&watch->threads);
    buffer_free(&watch->lines);
}

const struct report_kind slow_report = {
    .size = sizeof(struct watch),
    .on = {.process_began = on_process_began,
           .thread_began = on_thread_began,
           .thread_ended = on_thread_ended,
           .call_began = on_call_began,
           .call_ended = on_call_ended,
           .signalled = on_signal,
           .sampled = watch_on_sample,
           .file_closed = on_file_closed,
           .event = on_event},
    .declare = declare,
    .start = start,
    .keep_time = watch_keep_time,
    .finish = finish,
};
