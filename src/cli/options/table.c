/* The groups of options, in the order of the help. */
#include "cli/options/table.h"

SETTER(want_filter, engine.filter, FILTER_REQUESTED)
SETTER(want_no_filter, engine.filter, FILTER_NEVER)
SETTER(want_overview, action, ACTION_OVERVIEW)
SETTER(want_help, action, ACTION_HELP)
SETTER(want_completion, action, ACTION_COMPLETE)
SETTER(want_version, action, ACTION_VERSION)

static struct error *refuse(struct options *options UNUSED, struct argument argument)
{
    return error_new("%s is an option of strace that trace does not have", argument.option);
}

static struct error *refuse_late(struct options *options UNUSED, struct argument argument)
{
    return error_new("%s must be the first option, and spelled in full", argument.option);
}

/* clang-format off */
static const struct option_row other_rows[] = {
    {0, "fast", NULL, "record calls inside the program, at close to native speed", FLAG(fast)},
    {0, "seccomp-bpf", NULL, "filter in the kernel even under an inherited filter", .apply = want_filter},
    {0, "no-seccomp-bpf", NULL, "never filter in the kernel", .apply = want_no_filter},
    {0, "ltrace", NULL, "as the first option: take ltrace's options, and write its lines", .apply = refuse_late},
    {'d', "debug", NULL, "describe each ptrace stop", FLAG(debug)},
    {'h', NULL, NULL, "show the common questions, on one screen", .apply = want_overview},
    {0, "help", NULL, "show this list", .apply = want_help},
    {'V', "version", NULL, "show the version", .apply = want_version},
    {0, "complete", NULL, "for shells: complete the words that follow", .apply = want_completion},
    {0, "tips", "[=TIP]", .apply = refuse},
    {0, "kvm", "WHAT", .apply = refuse, .qualifiers = "kvm"},
    {0, "secontext", "[=FORMAT]", .apply = refuse, .qualifiers = "secontext"},
};
/* clang-format on */

static const struct option_group other_options = {"Other", other_rows, COUNT_OF(other_rows)};

static const struct option_group *const groups[] = {
    &target_options, &report_options,  &timeline_options,  &hang_options,    &heap_options,
    &core_options,   &profile_options, &filter_options,    &library_options, &output_options,
    &time_options,   &summary_options, &injection_options, &other_options,   NULL,
};

static void set_defaults(struct options *options)
{
    options->text.result_column = 40;
    options->text.indent = 2;
}

const struct option_table own_table = {
    .usage = "Usage: trace [OPTION]... COMMAND [ARGUMENT]...\n"
             "       trace [OPTION]... -p PID\n"
             "       trace [OPTION]... --core FILE\n"
             "       trace [OPTION]... --flame FILE [FILE]\n"
             "Shows what a program does, and why it fails, stalls, leaks or hangs.\n",
    .notes = "SET, SYSCALLS, SIGNALS and FDS are all, none, or items with commas between them;\n"
             "a leading ! negates. A syscall is a name, a number, a /regex, or a class such as\n"
             "%file, %desc, %network, %process, %signal, %ipc or %memory.\n"
             "A DURATION has a unit: 50ms, 1.5s, 2m. A value in [=...] needs its = sign.\n"
             "The exit status is the command's, or 1 if trace fails. `man trace` has more.\n",
    .groups = groups,
    .set_defaults = set_defaults,
    .settle = options_settle,
};

const struct option_row *option_row_at(const struct option_table *table, size_t index)
{
    for (const struct option_group *const *group = table->groups; *group;
         index -= (*group++)->count)
        if (index < (*group)->count)
            return &(*group)->rows[index];
    return NULL;
}

const struct option_row *option_row_by_letter(const struct option_table *table, int letter)
{
    const struct option_row *row;

    for (size_t i = 0; (row = option_row_at(table, i)) && row->letter != letter; i++)
        continue;
    return row;
}

const struct option_row *option_row_of_expression(const char *expression)
{
    size_t length = strcspn(expression, "=");
    const struct option_row *row;

    for (size_t i = 0; expression[length] && (row = option_row_at(&own_table, i)); i++)
        if (row->qualifiers && is_among(expression, length, row->qualifiers))
            return row;
    return NULL;
}

struct error *options_allow_only(const struct options *options, const char *mode, const char *names)
{
    vector_each(given, &options->given.rows) {
        const struct option_row *row = *given;
        const char *name = row->names ?: (char[]){row->letter, 0};
        size_t length = strcspn(name, " ");

        if (is_among(name, length, names) ||
            is_among(name, length, "output output-append-mode json format"))
            continue;
        return row->letter ? error_new("-%c cannot go with %s", row->letter, mode)
                           : error_new("--%.*s cannot go with %s", (int)length, name, mode);
    }
    return NULL;
}
