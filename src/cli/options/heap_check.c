/* --heap-check, which traces no calls. */
#include "cli/options/table.h"
#include "guard/guard.h"

/* It always does what -f and -k ask for. */
struct error *heap_check_settle(struct options *options)
{
    if (!options->heap_check)
        return NULL;

    struct error *error = options_allow_only(
        options, "--heap-check",
        "heap-check sample attach for env user argv0 kill-on-exit interruptible no-abbrev debug "
        "stack-trace-frame-limit stack-trace follow-forks f q quiet");
    if (error)
        return error;
    if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
        return error_new("--format=%s cannot go with --heap-check", format_name(options->format));
    if (options->pids.count > 0 && (options->command || options->heap.sample != 0))
        return error_new(
            "--heap-check -p checks every free of a running process, so it cannot go with %s",
            options->command ? "a command" : "--sample");
    if (options->heap.sample != 0 && !guard_is_available)
        return error_new(
            "--heap-check can guard blocks only on x86_64, so it cannot go with --sample");
    if (options->separate_files)
        return error_new("-ff cannot go with --heap-check");
    options->engine.syscalls = (struct syscall_set){0};
    options->stacks = false;
    options->heap.checks_frees = options->pids.count > 0 || !guard_is_available;
    if (options->heap.checks_frees) {
        options_add_report(options, &heap_frees_report, &options->heap.settings);
        return NULL;
    }
    options->reports.replace_log = true;
    options->reports.needs = ARENA_NEW(&options->strings, struct report_needs);
    options->quiet |= QUIET_ATTACH;
    if (options->interruption == INTERRUPTION_DEFAULT)
        options->interruption = INTERRUPTION_ENDS_TRACE;
    return NULL;
}
