/* One timer finds the threads that are overdue, and asks the engine for a look at them. */
#include "report/slow/watch.h"

/* A stall this old may end with the death of its process, so its looks are unwound at once. */
#define LONG_STALL SECOND

void watch_arm(struct watch *watch, nanoseconds time)
{
    if (time != 0 && (watch->due == 0 || time < watch->due)) {
        watch->due = time;
        watch->report.context->wake_by(watch->report.context, time);
    }
}

void watch_notice_absence(struct watch *watch, nanoseconds now)
{
    if (watch->due == 0 || now - watch->due < watch->first_look / 2 ||
        !watch->settings->holds_threads || watch->absent_from == watch->due)
        return;
    watch->absent_from = watch->due;
    watch->absent_until = now;
}

static struct stretch *present_stretch(struct watched_thread *watched)
{
    return is_in_call(watched) ? &watched->call.stretch : &watched->gap;
}

void watch_unwind_process(struct watch *watch, const struct process *process)
{
    map_each(struct watched_thread, watched, &watch->threads) {
        if (watched->thread->process != process)
            continue;
        stretch_unwind(&watched->call.stretch, watch->report.context);
        stretch_unwind(&watched->gap, watch->report.context);
        stretch_unwind(&watched->function, watch->report.context);
    }
}

/* A call stands still, so one look will do. A gap gets another each time that its age doubles. */
static void take_look(struct watch *watch, struct watched_thread *watched, nanoseconds now)
{
    struct stretch *stretch = present_stretch(watched);
    nanoseconds age = now - stretch->since, threshold = watch->settings->threshold;

    stretch->awaits_look = false;
    stretch_take_look(stretch, watch->report.context, watched->thread->tid, now);
    if (is_in_call(watched) && watched->call.verdict == VERDICT_UNKNOWN)
        watched->call.verdict = wait_judge(&watch->waits, watched->running, watched->expectations);
    stretch->look_due = is_in_call(watched) ? 0 : now + MAX(age, watch->first_look);
    if (watch->tells_on_reaching) {
        watch_judge_so_far(watch, watched, now);
        if (!watched->has_reached &&
            !(is_in_call(watched) && watched->call.verdict == VERDICT_IDLE))
            stretch->look_due = MAX(stretch->since + threshold, now + SOONEST_LOOK);
    }
    watch_arm(watch, stretch->look_due);
    watch_arm(watch, MAX(stretch->since + LONG_STALL, now + watch->first_look));
}

void watch_on_sample(struct observer *observer, struct model_thread *thread,
                     const struct event *event)
{
    struct watch *watch = watch_of(observer);
    struct watched_thread *watched = NOTE(observer, thread);

    watch_notice_absence(watch, event->time);
    if (present_stretch(watched)->awaits_look)
        take_look(watch, watched, event->time);
    if (watched->function.awaits_look)
        stretch_take_look(&watched->function, watch->report.context, thread->tid, event->time);
    watched->function.awaits_look = false;
}

static void ask_for_look(struct watch *watch, struct watched_thread *watched,
                         struct stretch *stretch, nanoseconds now)
{
    struct report_context *context = watch->report.context;

    stretch->look_due = 0;
    if (stretch == &watched->call.stretch &&
        ((watch->settings->spares_calls && !watch->tells_on_reaching) ||
         wait_is_surely_idle(&watch->waits, watched->running, watched->expectations)))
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
    watch_arm(watch, stretch->look_due);
    if (stretch->latest.glimpse && stretch != &watched->function) {
        if (now - stretch->since >= LONG_STALL)
            stretch_unwind(stretch, watch->report.context);
        else
            watch_arm(watch, stretch->since + LONG_STALL);
    }
}

nanoseconds watch_keep_time(struct report *report, nanoseconds now)
{
    struct watch *watch = watch_of(&report->observer);

    if (watch->due == 0 || now < watch->due)
        return watch->due;
    watch_notice_absence(watch, now);
    watch->due = 0;
    map_each(struct watched_thread, watched, &watch->threads) {
        tend_stretch(watch, watched, present_stretch(watched), now);
        tend_stretch(watch, watched, &watched->function, now);
    }
    return watch->due;
}
