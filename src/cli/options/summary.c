/* The table of counts and times. */
#include "cli/options/table.h"

static const struct choice measures[] = {
    {"nothing none", MEASURE_NUMBER}, /* the rest are columns too */
    {"time-percent time_percent time", MEASURE_SHARE},
    {"total-time total_time time-total time_total", MEASURE_TOTAL},
    {"self-time self_time self", MEASURE_SELF},
    {"min-time min_time time-min time_min shortest", MEASURE_SHORTEST},
    {"max-time max_time time-max time_max longest", MEASURE_LONGEST},
    {"avg-time avg_time time-avg time_avg", MEASURE_AVERAGE},
    {"wall-total wall_total", MEASURE_WALL_TOTAL},
    {"wall-min wall_min", MEASURE_WALL_SHORTEST},
    {"wall-max wall_max", MEASURE_WALL_LONGEST},
    {"wall-avg wall_avg", MEASURE_WALL_AVERAGE},
    {"calls count", MEASURE_CALLS},
    {"errors error", MEASURE_ERRORS},
    {"name syscall syscall-name syscall_name", MEASURE_NAME},
    {0},
};

static struct error *set_order(struct options *options, struct argument key)
{
    int order = find_choice(measures, key.text);

    if (order == NO_CHOICE)
        return misuse(
            suggest_choice(error_new("invalid sortby: '%s'", key.text), measures, key.text));
    options->given.sort_order = true;
    options->summary.order = (enum measure)order;
    return NULL;
}

static struct error *set_columns(struct options *options, struct argument list)
{
    struct summary_options *summary = &options->summary;
    auto_free char *names = xstrdup(list.text);
    bool shown[MEASURES] = {false};

    summary->column_count = 0;
    for (char *rest = names, *name; (name = strsep(&rest, ","));) {
        int column = find_choice(measures, name);
        if (column == NO_CHOICE || column == MEASURE_NUMBER)
            return misuse(suggest_choice(error_new("unknown column name: '%s'", name), measures,
                                         column == NO_CHOICE ? name : ""));
        if (shown[column])
            return misuse(error_new("call summary column has been provided more than once: '%s' "
                                    "(-U option residual: '%s')",
                                    name, list.text + (name - names)));
        shown[column] = true;
        summary->columns[summary->column_count++] = (enum measure)column;
    }
    if (!shown[MEASURE_NAME])
        summary->columns[summary->column_count++] = MEASURE_NAME;
    return NULL;
}

static struct error *set_overhead(struct options *options, struct argument time)
{
    return parse_short_time(time.text, &options->summary.overhead) ? NULL : invalid_argument(time);
}

static struct error *set_interval(struct options *options, struct argument interval)
{
    return parse_duration(interval, &options->summary_interval);
}

static bool is_locale_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};

    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "UTF-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static struct error *want_histograms(struct options *options, struct argument none UNUSED)
{
    options->summary.histograms = true;
    options->summary.has_unicode = is_locale_utf8();
    return NULL;
}

/* clang-format off */
static const struct option_row rows[] = {
    {'c', "summary-only", NULL, "count calls, errors and time instead of logging", FLAG(hide_log)},
    {'C', "summary", NULL, "log, and count too", FLAG(summarize)},
    {0, "hist", NULL, "add p50, p99 and a histogram of elapsed time, by call and file", .apply = want_histograms},
    {0, "interval", "DURATION", "also count each period of this length, as it ends", .apply = set_interval},
    {'w', "summary-wall-clock", NULL, "count elapsed time, not system time", FLAG(summary.wall_clock)},
    {'S', "summary-sort-by", "KEY", "sort by a column, or by nothing", .apply = set_order, .choices = measures},
    {'U', "summary-columns", "KEYS", "the columns, in order: time-percent, total-time, self-time, min-time, max-time, avg-time, wall-total, wall-min, wall-max, wall-avg, calls, errors, name", .apply = set_columns, .choices = &measures[1]},
    {'O', "summary-syscall-overhead", "TIME", "take this off each call's time", .apply = set_overhead},
};
/* clang-format on */

const struct option_group summary_options = {"Summary", rows, COUNT_OF(rows)};
