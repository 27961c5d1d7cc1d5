#include "cli/limits.h"

struct limits limits_start(struct outputs *outputs)
{
    const struct options *options = outputs->options;
    nanoseconds now = clock_now();

    return (struct limits){
        .outputs = outputs,
        .end_time = options->duration ? now + options->duration : 0,
        .period_end = options->summary_interval ? now + options->summary_interval : 0,
    };
}

void limits_count_call(struct limits *limits, const struct call *call)
{
    const struct options *options = limits->outputs->options;

    if (call->state != CALL_RETURNED ||
        !(options->statuses & call_status(call, decode_call_failed(call))) ||
        ++limits->calls != options->call_limit)
        return;
    limits->reached = true;
    if (!(limits->outputs->quiet & QUIET_ATTACH))
        outputs_notice(limits->outputs, "System call limit has been reached, detaching tracees");
}

nanoseconds limits_keep_time(struct limits *limits)
{
    nanoseconds now = clock_now(), interval = limits->outputs->options->summary_interval;

    if (limits->period_end && now >= limits->period_end) {
        outputs_end_period(limits->outputs);
        limits->period_end += ((now - limits->period_end) / interval + 1) * interval;
    }
    limits->reached |= limits->end_time && now >= limits->end_time;
    return sooner(limits->end_time, limits->period_end);
}
