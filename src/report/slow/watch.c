/* Follows each thread from call to gap to call. A call that is quick costs a few comparisons: one
 * timer finds the threads that are overdue, and asks the engine for a look at them. */
#include "report/slow/watch.h"

#include "report/subject.h"

#include <errno.h>

#define SOONEST_LOOK MILLISECOND

/* A stall this old may end with the death of its process, so its looks are unwound at once. */
#define LONG_STALL SECOND

static struct watch *watch_of(struct observer *observer)
{
    return REPORT_OF(struct watch, observer);
}

static void arm(struct watch *watch, nanoseconds time)
{
    if (time != 0 && (watch->due == 0 || time < watch->due)) {
        watch->due = time;
        watch->report.context->wake_by(watch->report.context, time);
    }
}

/* The timer is set whenever a thread is active, so if it is late, we were not there to serve. */
static void notice_absence(struct watch *watch, nanoseconds now)
{
    if (watch->due == 0 || now - watch->due < watch->first_look / 2 ||
        !watch->settings->holds_threads || watch->absent_from == watch->due)
        return;
    watch->absent_from = watch->due;
    watch->absent_until = now;
}

static void begin_stretch(struct watch *watch, struct stretch *stretch, nanoseconds time,
                          bool is_watched)
{
    stretch_release(stretch);
    stretch->since = time;
    stretch->measured_at = 0;
    stretch->awaits_look = false;
    stretch->look_due = is_watched ? time + watch->first_look : 0;
    arm(watch, stretch->look_due);
}

static struct stretch *present_stretch(struct watched_thread *watched)
{
    return watched->running ? &watched->call.stretch : &watched->gap;
}

/* A thread that has waited for a report to be written starts afresh. */
static nanoseconds time_after_telling(const struct watch *watch, nanoseconds time)
{
    return watch->settings->holds_threads ? clock_now() : time;
}

/* Returns when the thread goes on. */
static nanoseconds conclude_call(struct watch *watch, struct watched_thread *watched,
                                 nanoseconds time)
{
    struct watched_call *call = &watched->call;

    if (call->ended - call->stretch.since >= watch->settings->threshold) {
        arm(watch, time + watch->first_look);
        watch_judge_call(watch, watched);
        time = time_after_telling(watch, time);
        free(call->subject);
        call->subject = NULL;
    }
    if (watched->history && call->is_selected && call->has_returned)
        history_commit(watched->history, call->stretch.since, call->ended);
    stretch_release(&call->stretch);
    watched->is_interrupted = watched->has_reached = false;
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

/* The process is about to lose its code, perhaps. */
static void unwind_process(struct watch *watch, const struct process *process)
{
    map_each(struct watched_thread, watched, &watch->threads) {
        if (watched->thread->process != process)
            continue;
        stretch_unwind(&watched->call.stretch, watch->report.context);
        stretch_unwind(&watched->gap, watch->report.context);
        stretch_unwind(&watched->function, watch->report.context);
    }
}

static void begin_syscall(struct watch *watch, struct watched_thread *watched,
                          const struct model_call *began)
{
    const struct call *call = began->call;
    struct call_sketch sketch = sketch_of(call);
    nanoseconds time = call->began;

    if (watched->is_interrupted)
        time = conclude_call(watch, watched, time);
    if (call->began - watched->gap.since >= watch->settings->threshold && !call->is_launch) {
        arm(watch, time + watch->first_look);
        stretch_drop_late_look(&watched->gap, watch->report.context, call);
        watch_judge_gap(watch, watched, call->began, sketch);
        time = time_after_telling(watch, time);
    }
    stretch_release(&watched->gap);
    watched->is_stopped = watched->has_reached = false;
    watched->call.sketch = sketch;
    watched->call.pc = call->return_address;
    watched->call.stack_pointer = call->stack_pointer;
    watched->call.number = call->number;
    watched->call.verdict = call->is_launch || call->unselected ? VERDICT_IDLE : VERDICT_UNKNOWN;
    begin_stretch(watch, &watched->call.stretch, time, watched->call.verdict == VERDICT_UNKNOWN);
    if (call->desc && (call->desc->classes & CLASS_PROCESS) && strncmp(call->name, "ex", 2) == 0)
        unwind_process(watch, watched->thread->process); /* exec or exit */
}

static void on_call_began(struct observer *observer, struct model_call *call)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, call->thread);

    notice_absence(watch, call->call->began);
    if (call->call->library) {
        watched->functions++;
        if (watched->function.look_due == 0)
            watched->function.look_due = call->call->began + watch->first_look;
        arm(watch, watched->function.look_due);
        return;
    }
    if (watched->is_interrupted && continues(&watched->call, call->call)) {
        if (watched->is_stopped) /* the time in a job-control stop is no stall */
            watched->call.stretch.since += call->call->began - watched->call.ended;
        watched->is_interrupted = watched->is_stopped = false;
        arm(watch, watched->call.stretch.look_due);
    } else {
        begin_syscall(watch, watched, call);
    }
    watched->running = call;
}

static bool is_selected(const struct watch *watch, const struct call *call)
{
    return !call->unselected && !call->is_launch &&
           (watch->settings->statuses == STATUS_ANY ||
            (watch->settings->statuses &
             call_status(call, call->state == CALL_RETURNED && decode_call_failed(call))));
}

/* What can be known only while the call is at hand. */
static void examine_call(struct watch *watch, struct watched_thread *watched,
                         const struct model_call *ended)
{
    struct report_context *context = watch->report.context;
    struct watched_call *call = &watched->call;

    if (call->verdict == VERDICT_UNKNOWN)
        call->verdict = wait_judge(&watch->waits, ended, watched->expectations);
    if (!call->is_selected || (call->verdict == VERDICT_IDLE && !context->verbose))
        return;
    call->subject = call->subject ?: call_subject(&watch->pool, ended);

    /* A thread that stands at the end of a call has the stack that it had inside. */
    if (call->stretch.latest.time == 0 && ended->call->state == CALL_RETURNED) {
        stretch_take_look(&call->stretch, context, watched->thread->tid, call->ended);
        if (call->stretch.latest.glimpse &&
            !context->glimpse_is_at(call->stretch.latest.glimpse, ended->call))
            stretch_release(&call->stretch);
    }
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
    call->is_selected = is_selected(watch, part);
    call->error = watched->is_interrupted ? EINTR : part->error;
    if (part->ended - call->stretch.since >= watch->settings->threshold)
        examine_call(watch, watched, ended);
    if (watched->history && call->is_selected && call->has_returned)
        history_draft(watched->history, ended, part->number != call->number);
    if (!watched->is_interrupted)
        time = conclude_call(watch, watched, time);
    if (waits_observe(&watch->waits, ended, &watched->expectations))
        watched->sleeps.count = 0;
    begin_stretch(watch, &watched->gap, time, watch->settings->sees_all && call->has_returned);
}

static void end_function(struct watch *watch, struct watched_thread *watched,
                         const struct model_call *ended)
{
    const struct call *call = ended->call;
    bool is_wanted = is_selected(watch, call);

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

    notice_absence(watch, call->call->ended);
    if (call->call->library)
        end_function(watch, watched, call);
    else if (watched->running)
        end_syscall(watch, watched, call);
}

/* A call stands still, so one look will do. A gap gets another each time that its age doubles. */
static void take_look(struct watch *watch, struct watched_thread *watched, nanoseconds now)
{
    struct stretch *stretch = present_stretch(watched);
    nanoseconds age = now - stretch->since, threshold = watch->settings->threshold;

    stretch->awaits_look = false;
    stretch_take_look(stretch, watch->report.context, watched->thread->tid, now);
    if (watched->running && watched->call.verdict == VERDICT_UNKNOWN)
        watched->call.verdict = wait_judge(&watch->waits, watched->running, watched->expectations);
    stretch->look_due = watched->running ? 0 : now + MAX(age, watch->first_look);
    if (watch->tells_on_reaching) {
        watch_judge_so_far(watch, watched, now);
        if (!watched->has_reached && !(watched->running && watched->call.verdict == VERDICT_IDLE))
            stretch->look_due = MAX(stretch->since + threshold, now + SOONEST_LOOK);
    }
    arm(watch, stretch->look_due);
    arm(watch, MAX(stretch->since + LONG_STALL, now + watch->first_look));
}

static void on_sample(struct observer *observer, struct model_thread *thread,
                      const struct event *event)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, thread);

    notice_absence(watch, event->time);
    if (present_stretch(watched)->awaits_look)
        take_look(watch, watched, event->time);
    if (watched->function.awaits_look)
        stretch_take_look(&watched->function, watch->report.context, thread->tid, event->time);
    watched->function.awaits_look = false;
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
        unwind_process(watch_of(observer), thread->process);
}

static void on_process_began(struct observer *observer, struct model_thread *thread,
                             struct model_thread *creator)
{
    (void)thread;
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

static void ask_for_look(struct watch *watch, struct watched_thread *watched,
                         struct stretch *stretch, nanoseconds now)
{
    struct report_context *context = watch->report.context;

    stretch->look_due = 0;
    if (stretch == &watched->call.stretch &&
        wait_is_surely_idle(&watch->waits, watched->running, watched->expectations))
        return;
    if (stretch == &watched->gap && stretch->measured_at == 0 &&
        context->scheduling(watched->thread->tid, &stretch->measured))
        stretch->measured_at = now;
    stretch->awaits_look = true;
    context->sample(context, watched->thread->tid);
}

static void tend_stretch(struct watch *watch, struct watched_thread *watched,
                         struct stretch *stretch, nanoseconds now)
{
    if (stretch->look_due != 0 && stretch->look_due <= now)
        ask_for_look(watch, watched, stretch, now);
    arm(watch, stretch->look_due);
    if (stretch->latest.glimpse && stretch != &watched->function) {
        if (now - stretch->since >= LONG_STALL)
            stretch_unwind(stretch, watch->report.context);
        else
            arm(watch, stretch->since + LONG_STALL);
    }
}

static nanoseconds keep_time(struct report *report, nanoseconds now)
{
    struct watch *watch = watch_of(&report->observer);

    if (watch->due == 0 || now < watch->due)
        return watch->due;
    notice_absence(watch, now);
    watch->due = 0;
    map_each(struct watched_thread, watched, &watch->threads) {
        tend_stretch(watch, watched, present_stretch(watched), now);
        tend_stretch(watch, watched, &watched->function, now);
    }
    return watch->due;
}

static void declare(struct report_needs *needs, const void *given)
{
    const struct stall_settings *settings = given;

    needs->selection = needs->samples = needs->signal_stacks = needs->model.sockets = true;
    needs->model.transfers |= settings->sees_all;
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
           .sampled = on_sample,
           .file_closed = on_file_closed,
           .event = on_event},
    .declare = declare,
    .start = start,
    .keep_time = keep_time,
    .finish = finish,
};
