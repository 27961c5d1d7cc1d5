/* --hang, which looks once and does not trace. */
#include "cli/options/table.h"

/* clang-format off */
static const struct option_row rows[] = {
    {0, "hang", NULL, "with -p: what each thread waits for, and any deadlock", FLAG(hang)},
};
/* clang-format on */

const struct option_group hang_options = {"Stuck processes", rows, COUNT_OF(rows)};

/* It always does what -f and -k ask for. */
struct error *hang_choose_action(struct options *options)
{
    struct error *error = options_allow_only(
        options, "--hang",
        "hang attach string-limit no-abbrev stack-trace-frame-limit stack-trace follow-forks f");

    options->action = ACTION_HANG;
    if (!error && (options->command || options->pids.count == 0))
        return error_new("--hang looks at a process that is running; give it -p PID%s",
                         options->command ? ", and no command" : "");
    if (!error && options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
        return error_new("--format=%s cannot go with --hang", format_name(options->format));
    return error;
}
