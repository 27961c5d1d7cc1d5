#include "cli/options/table.h"

enum { MAX_CONTEXT = 1000 };

#define SLOW_ENOUGH_FOR_A_SPAN (100 * MILLISECOND)

static struct error *set_threshold(struct options *options, struct argument duration)
{
    options->timeline.slow.prints = true;
    return parse_duration(duration, &options->timeline.slow.threshold);
}

static struct error *set_context(struct options *options, struct argument count)
{
    struct error *error = parse_size(count, 0, MAX_CONTEXT, &options->timeline.slow.context);

    return error ? error_suggest(error, "give a number of calls, up to %d", MAX_CONTEXT) : NULL;
}

SETTER(set_collector, timeline.spans.url, argument.text)

/* clang-format off */
static const struct option_row rows[] = {
    {0, "slow", "DURATION", "each call, or time on the CPU, that takes this long, with its stack", .apply = set_threshold},
    {0, "context", "N", "with --slow: the thread's last N calls too", .apply = set_context},
    {0, "net", NULL, "each connection, listener and DNS query", FLAG(timeline.net.prints)},
    {0, "otlp", "URL", "send spans to an OpenTelemetry collector", .apply = set_collector},
};
/* clang-format on */

const struct option_group timeline_options = {"As it happens", rows, COUNT_OF(rows)};

bool timeline_is_exported(const struct options *options)
{
    return options->format == FORMAT_PERFETTO || options->format == FORMAT_OTLP;
}

static struct error *check_export(const struct options *options)
{
    const struct timeline_options *timeline = &options->timeline;
    bool is_timeline = options->format == FORMAT_PERFETTO;
    bool has_report = options->reports.count > 0 ||
                      (is_timeline && (timeline->slow.prints || timeline->net.prints));
    const char *obstacle = has_report                                ? "a report"
                           : options->hide_log || options->summarize ? "-c or -C"
                           : options->separate_files                 ? "-ff"
                           : timeline->slow.context > 0              ? "--context"
                           : is_timeline && options->append          ? "-A"
                           : is_timeline && timeline->spans.url      ? "--otlp"
                                                                     : NULL;

    return obstacle
               ? error_new("--format=%s cannot go with %s", format_name(options->format), obstacle)
               : NULL;
}

static void add_reports(struct options *options)
{
    struct timeline_options *timeline = &options->timeline;
    bool has_spans = timeline->spans.url || timeline->spans.writes;

    if (has_spans)
        timeline->slow.threshold = timeline->slow.threshold ?: SLOW_ENOUGH_FOR_A_SPAN;
    if (timeline->slow.threshold) {
        timeline->slow.listeners = ARENA_NEW(&options->strings, struct stall_listener *);
        options_add_report(options, &slow_report, &timeline->slow);
    }
    if (timeline->net.prints || has_spans) {
        timeline->net.listener = ARENA_NEW(&options->strings, struct net_listener *);
        options_add_report(options, &net_report, &timeline->net);
    }
    if (has_spans)
        options_add_report(options, &spans_report, &timeline->spans);
}

struct error *timeline_settle(struct options *options)
{
    struct timeline_options *timeline = &options->timeline;
    struct error *error = timeline_is_exported(options) ? check_export(options) : NULL;

    if (error)
        return error;
    if (timeline->slow.context > 0 && !timeline->slow.prints)
        return misuse(error_new("--context must be given with --slow"));
    if (options->summary.histograms && !options->hide_log && !options->summarize)
        return misuse(error_new("--hist must be given with -c or -C"));

    timeline->spans.writes = options->format == FORMAT_OTLP;
    timeline->spans.stalls = &timeline->slow;
    timeline->spans.net = &timeline->net;
    timeline->net.prints &= !timeline->spans.writes;
    timeline->slow.prints &= !timeline->spans.writes;
    timeline->slow.statuses = options->statuses;
    timeline->slow.sees_all =
        syscall_set_is_full(&options->engine.syscalls) && subjects_are_empty(&options->subjects);
    timeline->slow.holds_threads = !options->fast;
    timeline->slow.sees_functions = options_trace_libraries(options);
    add_reports(options);
    return NULL;
}
