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

void watch_notice_absence(struct watch *watch, nanoseconds time)
{
    if (watch->due == 0 || time - watch->due < watch->first_look / 2)
        return;
    watch->absent_from = watch->due;
    watch->absent_until = clock_now();
}

static struct stretch *present_stretch(struct watched_thread *watched)
{
    return is_in_call(watched) ? &watched->call.stretch : &watched->gap;
}

/* That may take long, and it is the timer that shows our absence. */
static void unwind(struct watch *watch, struct stretch *stretch)
{
    if (!stretch->latest.glimpse && !stretch->earlier.glimpse)
        return;
    watch_arm(watch, clock_now() + watch->first_look);
    stretch_unwind(stretch, watch->report.context);
}

void watch_unwind_thread(struct watch *watch, struct watched_thread *watched)
{
    unwind(watch, &watched->call.stretch);
    unwind(watch, &watched->gap);
    unwind(watch, &watched->function);
}

void watch_unwind_process(struct watch *watch, const struct process *process)
{
    map_each(struct watched_thread, watched, &watch->threads)
        if (watched->thread->process == process)
            watch_unwind_thread(watch, watched);
}

/* A call stands still, so one look will do. A gap gets another each time that its age doubles. */
static void take_look(struct watch *watch, struct watched_thread *watched, nanoseconds now)
{
    struct stretch *stretch = present_stretch(watched);
    nanoseconds age = now - stretch->since, threshold = watch->settings->threshold;

    stretch->awaits_look = false;
    stretch_add_look(stretch, watch->report.context->glimpse(watched->thread->tid), now);
    if (is_in_call(watched) && watched->call.verdict == VERDICT_UNKNOWN)
        watched->call.verdict =
            wait_judge(&watch->waits, watched->running, watched->expectations, true);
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
        stretch_add_look(&watched->function, watch->report.context->glimpse(thread->tid),
                         event->time);
    watched->function.awaits_look = false;
}

static void ask_for_look(struct watch *watch, struct watched_thread *watched,
                         struct stretch *stretch, nanoseconds now)
{
    struct report_context *context = watch->report.context;
    const struct model_call *running = watched->running;
    nanoseconds reached = stretch->since + watch->settings->threshold;
    bool is_of_call = stretch == &watched->call.stretch,
         is_awaited = is_of_call && watch->tells_on_reaching;
    pid_t tid = watched->thread->tid;

    stretch->look_due = 0;
    if (is_of_call && wait_is_surely_idle(&watch->waits, running, watched->expectations))
        return;
    if (running && !wait_bears_interruption(&watch->waits, running->call) &&
        !(is_awaited && now >= reached)) {
        struct glimpse *glimpse = context->glimpse_in_call(tid, running->call);
        stretch_add_look(stretch, glimpse, clock_now());
        stretch->look_due = is_awaited                 ? reached
                            : stretch == &watched->gap ? now + watch->first_look
                                                       : 0;
        return;
    }
    if (stretch == &watched->gap && stretch->measured_at == 0 &&
        context->scheduling(tid, &stretch->measured))
        stretch->measured_at = now;
    stretch->awaits_look = true;
    context->sample(context, tid);
}

static void tend_stretch(struct watch *watch, struct watched_thread *watched,
                         struct stretch *stretch, nanoseconds now)
{
    if (stretch->look_due != 0 && stretch->look_due <= now)
        ask_for_look(watch, watched, stretch, now);
    watch_arm(watch, stretch->look_due);
    if (stretch->latest.glimpse && stretch != &watched->function) {
        if (now - stretch->since >= LONG_STALL)
            unwind(watch, stretch);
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
