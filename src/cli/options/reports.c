#include "cli/options/table.h"
#include "report/kinds.h"

enum { FDS = 1 << 0, HEAP = 1 << 1 };

static const struct choice leak_kinds[] = {{"fd fds", FDS}, {"heap", HEAP}, {0}};

static struct error *want_leaks(struct options *options, struct argument kind)
{
    int chosen = FDS | HEAP;
    struct error *error = kind.text ? parse_own_choice(kind, leak_kinds, &chosen) : NULL;

    if (chosen & FDS)
        options_add_report(options, &fd_leaks_report, NULL);
    if (chosen & HEAP)
        options_add_report(options, &heap_leaks_report, &options->heap.settings);
    options->heap.leaks |= (chosen & HEAP) != 0;
    return error;
}

/* clang-format off */
static const struct option_row rows[] = {
    {0, "why", NULL, "the failures that were never resolved, each with its cause", .report = &why_report},
    {0, "tree", NULL, "the processes: commands, times, statuses and the critical path", .report = &tree_report},
    {0, "files", NULL, "each file that was used: how, bytes, time and errors", .report = &files_report},
    {0, "leaks", "[=fd|heap]", "descriptors and memory that were not given back, by stack", .apply = want_leaks},
};
/* clang-format on */

const struct option_group report_options = {"Reports", rows, COUNT_OF(rows)};

void options_add_report(struct options *options, const struct report_kind *kind,
                        const void *settings)
{
    struct report_options *reports = &options->reports;

    for (size_t i = 0; i < reports->count; i++)
        if (reports->chosen[i].kind == kind)
            return;
    if (reports->count == COUNT_OF(reports->chosen))
        abort(); /* there are more kinds than MAX_OBSERVERS */
    reports->chosen[reports->count++] = (struct chosen_report){kind, settings};
}

bool options_select_calls(const struct options *options)
{
    return options->given.syscalls || options_trace_libraries(options) ||
           !subjects_are_empty(&options->subjects) || options->statuses != STATUS_ANY;
}

static bool uses_selection(const struct options *options)
{
    return !options->reports.replace_log || options->reports.needs->selection ||
           options->hide_log || options->call_limit;
}

struct error *reports_settle(struct options *options)
{
    struct report_options *reports = &options->reports;
    struct syscall_set *traced = &options->engine.syscalls;
    struct error *error = refuse_loose_choice(options->command, "--leaks", leak_kinds);

    if (error || reports->count == 0)
        return error;
    if (options->separate_files)
        return error_new("a report is about all processes, so it cannot go with "
                         "-ff/--output-separately");

    struct report_needs *needs = reports->needs = ARENA_NEW(&options->strings, struct report_needs);
    for (size_t i = 0; i < reports->count; i++)
        if (reports->chosen[i].kind->declare)
            reports->chosen[i].kind->declare(needs, reports->chosen[i].settings);
    model_complete_needs(&needs->model);

    reports->replace_log =
        !options->summarize && (needs->selection || !options_select_calls(options));
    if (!uses_selection(options))
        *traced = (struct syscall_set){0};
    reports->selected = arena_copy(&options->strings, traced, sizeof *traced);
    syscall_set_add(traced, &needs->model.calls);
    vector_each(injection, &options->engine.injections)
        syscall_set_add(traced, &(*injection)->syscalls);
    options->engine.cpu_time = needs->model.cpu_time;
    return NULL;
}
