/* Which calls and signals to show. */
#include "cli/options/syscall_names.h"
#include "cli/options/table.h"

static struct error *set_syscalls(struct options *options, struct argument list)
{
    options->given.syscalls = true;
    return syscall_set_parse(&options->engine.syscalls, list.text, false);
}

/* Its qualifier stands for the option of that name. */
static struct error *apply_expression(struct options *options, struct argument expression)
{
    size_t length = strcspn(expression.text, "=");
    const struct option_row *row = option_row_of_expression(expression.text);

    if (row) {
        auto_free char *spelled = xasprintf("-e %.*s=", (int)length, expression.text);
        return row->apply(options, (struct argument){spelled, expression.text + length + 1});
    }
    options->given.syscalls = true;
    return syscall_set_parse(&options->engine.syscalls, expression.text, true);
}

static struct error *add_path(struct options *options, struct argument path)
{
    vector_push(&options->subjects.paths, xstrdup(path.text));
    return NULL;
}

static struct error *set_fds(struct options *options, struct argument set)
{
    options->given.fds_to_trace = true;
    return parse_fd_set(set.text, &options->subjects.fds);
}

static struct error *set_signals(struct options *options, struct argument set)
{
    return parse_signal_set(set.text, &options->signals);
}

static const struct choice statuses[] = {
    {"successful", STATUS_SUCCESSFUL},   {"failed", STATUS_FAILED},
    {"unfinished", STATUS_UNFINISHED},   {"detached", STATUS_DETACHED},
    {"unavailable", STATUS_UNAVAILABLE}, {0},
};

static struct error *set_statuses(struct options *options, struct argument set)
{
    return parse_mask(set.text, "status", statuses, &options->statuses);
}

static struct error *want_outcome(struct options *options, enum call_status status)
{
    options->given.outcomes++;
    options->statuses = status;
    return NULL;
}

static struct error *want_successful(struct options *options, struct argument none UNUSED)
{
    return want_outcome(options, STATUS_SUCCESSFUL);
}

static struct error *want_failed(struct options *options, struct argument none UNUSED)
{
    return want_outcome(options, STATUS_FAILED);
}

/* clang-format off */
static const struct option_row rows[] = {
    {'e', NULL, "SYSCALLS", "only these syscalls, where open also means openat, and so on; or a qualifier, as below", .apply = apply_expression},
    {0, "trace", "SYSCALLS", "exactly these syscalls", .apply = set_syscalls, .qualifiers = "trace t"},
    {'P', "trace-path", "PATH", "only syscalls on this file; repeatable", .apply = add_path},
    {0, "trace-fds", "FDS", "only syscalls on these descriptors", .apply = set_fds, .qualifiers = "trace-fds trace-fd fds fd"},
    {'z', "successful-only", NULL, "only calls that succeed", .apply = want_successful},
    {'Z', "failed-only failing-only", NULL, "only calls that fail", .apply = want_failed},
    {0, "status", "SET", "only calls that end as successful, failed, unfinished or detached", .apply = set_statuses, .choices = statuses, .qualifiers = "status"},
    {0, "signal signals", "SIGNALS", "only these signals", .apply = set_signals, .qualifiers = "signal signals s"},
};
/* clang-format on */

const struct option_group filter_options = {"Syscalls and signals", rows, COUNT_OF(rows)};
