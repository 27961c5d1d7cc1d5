#include "report/slow/watch.h"

enum { SLEEPS_TO_SHOW = 3 };

/* The scheduler's figures for a running thread may be a tick old. */
#define SHORTEST_MEASUREMENT (10 * MILLISECOND)

static void tell(struct watch *watch, const struct watched_thread *watched, struct stall *stall)
{
    const struct report_context *context = watch->report.context;

    stall->thread = watched->thread;
    stall->history = watched->history;
    for (struct stall_listener *at = *watch->settings->listeners; at; at = at->next)
        if (at->ended && !stall->is_idle)
            at->ended(at, stall);
    if (!watch->settings->prints)
        return;
    if (context->json)
        stall_write_json(&watch->lines, stall);
    else
        stall_write_text(&watch->lines, stall, watch->threads_seen > 1, context->verbose);
    report_write(&watch->report, &watch->lines);
}

nanoseconds watch_sure_duration(const struct watch *watch, nanoseconds since, nanoseconds end)
{
    if (llabs(end - watch->absent_until) < watch->first_look / 2 && since < watch->absent_until)
        end = MAX(MIN(watch->absent_from, end), since);
    return end - since;
}

static bool is_long(struct watch *watch, struct stall *stall, nanoseconds end)
{
    stall->duration = watch_sure_duration(watch, stall->began, end);
    watch->doubtful += stall->duration < watch->settings->threshold && !stall->is_idle;
    return stall->duration >= watch->settings->threshold;
}

/* Returns how many such sleeps there have been in a row. */
static unsigned count_sleep(struct watched_thread *watched)
{
    const struct watched_call *call = &watched->call;
    nanoseconds awake = call->stretch.since - watched->sleeps.ended;

    if (call->stack_pointer != watched->sleeps.stack_pointer ||
        awake > (call->ended - call->stretch.since) / 10)
        watched->sleeps.count = 0;
    watched->sleeps.stack_pointer = call->stack_pointer;
    return watched->sleeps.count += watched->sleeps.count <= SLEEPS_TO_SHOW;
}

static bool is_idle(struct watch *watch, struct watched_call *call, nanoseconds end)
{
    if (call->verdict == VERDICT_IF_LOCK)
        call->verdict =
            stack_waits_for_lock(stretch_stack(&call->stretch, watch->report.context, end))
                ? VERDICT_STALL
                : VERDICT_IDLE;
    return call->verdict == VERDICT_IDLE;
}

void watch_judge_call(struct watch *watch, struct watched_thread *watched)
{
    struct watched_call *call = &watched->call;
    unsigned sleeps = call->verdict == VERDICT_SLEEP ? count_sleep(watched) : 0;
    struct stall stall = {.kind = STALL_IN_CALL,
                          .began = call->stretch.since,
                          .is_over = call->has_returned,
                          .call = call->sketch,
                          .subject = call->subject,
                          .error = call->error,
                          .is_idle = is_idle(watch, call, call->ended) || sleeps > SLEEPS_TO_SHOW,
                          .is_last_of_run = sleeps == SLEEPS_TO_SHOW && call->has_returned};

    if (call->verdict == VERDICT_IDLE) {
        watched->expectations.has_asked = watched->expectations.has_forked = false;
        watched->sleeps.count = 0;
    }
    if (!call->is_selected || (stall.is_idle && !watch->report.context->verbose) ||
        !is_long(watch, &stall, call->ended))
        return;
    stall.stack = stretch_stack(&call->stretch, watch->report.context, call->ended);
    tell(watch, watched, &stall);
}

/* What the thread did from the first look on stands for the whole gap. */
static void ask_scheduler(const struct watch *watch, const struct watched_thread *watched,
                          struct stall *stall)
{
    const struct stretch *gap = &watched->gap;
    nanoseconds elapsed = stall->began + stall->duration - gap->measured_at;
    struct scheduling now;

    if (gap->measured_at == 0 || elapsed < SHORTEST_MEASUREMENT ||
        !watch->report.context->scheduling(watched->thread->tid, &now))
        return;

    nanoseconds queued = now.queued - gap->measured.queued;
    nanoseconds runnable = queued + now.running - gap->measured.running;
    if (runnable < elapsed / 4)
        stall->kind = STALL_OFF_CPU;
    else
        stall->queued_percent = (unsigned)(100 * queued / runnable);
}

void watch_judge_gap(struct watch *watch, struct watched_thread *watched, nanoseconds end,
                     struct call_sketch next)
{
    struct stall stall = {.kind = STALL_ON_CPU,
                          .began = watched->gap.since,
                          .is_over = next.name != NULL,
                          .call = watched->before_gap,
                          .next_call = next};

    if (!watch->settings->sees_all || watched->is_stopped || !is_long(watch, &stall, end))
        return;
    ask_scheduler(watch, watched, &stall);
    if (stall.kind == STALL_OFF_CPU && watch->absent_until > stall.began) {
        watch->doubtful++;
        return;
    }
    stall.stack = stretch_stack(&watched->gap, watch->report.context, end);
    tell(watch, watched, &stall);
}

void watch_judge_function(struct watch *watch, struct watched_thread *watched,
                          const struct model_call *ended)
{
    const struct call *call = ended->call;
    struct stretch *looks = &watched->function;
    struct stall stall = {.kind = STALL_IN_CALL,
                          .began = call->began,
                          .is_over = call->state == CALL_RETURNED || call->state == CALL_UNWOUND,
                          .call = {call->name, -1},
                          .library = call->library};

    if (!is_long(watch, &stall, call->ended))
        return;

    /* The latest look is the one that is sure to have fallen inside this call. */
    looks->since = looks->latest.time;
    if (looks->latest.time >= call->began)
        stall.stack = stretch_stack(looks, watch->report.context, looks->latest.time);
    tell(watch, watched, &stall);
}

void watch_judge_so_far(struct watch *watch, struct watched_thread *watched, nanoseconds now)
{
    struct watched_call *call = &watched->call;
    nanoseconds since = is_in_call(watched) ? call->stretch.since : watched->gap.since;
    const struct stall stall = {.kind = is_in_call(watched) ? STALL_IN_CALL : STALL_ON_CPU,
                                .thread = watched->thread,
                                .began = since,
                                .duration = watch_sure_duration(watch, since, now),
                                .call = is_in_call(watched) ? call->sketch : watched->before_gap};

    if (watched->has_reached || stall.duration < watch->settings->threshold ||
        (is_in_call(watched) ? is_idle(watch, call, now) : watched->is_stopped))
        return;
    watched->has_reached = true;
    for (struct stall_listener *at = *watch->settings->listeners; at; at = at->next)
        if (at->reached)
            at->reached(at, &stall);
}
