/* The groups of options, and the help that they make. */
#include "cli/options/table.h"

SETTER(want_filter, engine.filter, FILTER_REQUESTED)
SETTER(want_no_filter, engine.filter, FILTER_NEVER)
SETTER(want_help, action, ACTION_HELP)
SETTER(want_version, action, ACTION_VERSION)

static struct error *refuse(struct options *options, struct argument argument)
{
    (void)options;
    return error_new("%s is an option of strace that trace does not have", argument.option);
}

static struct error *refuse_late(struct options *options, struct argument argument)
{
    (void)options;
    return error_new("%s must be the first option, and spelled in full", argument.option);
}

/* clang-format off */
static const struct option_row other_rows[] = {
    {0, "fast", NULL, "record calls inside the program, at close to native speed", FLAG(fast)},
    {0, "seccomp-bpf", NULL, "filter in the kernel even under an inherited filter", .apply = want_filter},
    {0, "no-seccomp-bpf", NULL, "never filter in the kernel", .apply = want_no_filter},
    {0, "ltrace", NULL, "as the first option: take ltrace's options, and write its lines", .apply = refuse_late},
    {'d', "debug", NULL, "describe each ptrace stop", FLAG(debug)},
    {'h', "help", NULL, "show this help", .apply = want_help},
    {'V', "version", NULL, "show the version", .apply = want_version},
    {0, "tips", "[=TIP]", .apply = refuse},
    {0, "kvm", "WHAT", .apply = refuse, .qualifiers = "kvm"},
    {0, "secontext", "[=FORMAT]", .apply = refuse, .qualifiers = "secontext"},
};
/* clang-format on */

static const struct option_group other_options = {"Other", other_rows, COUNT_OF(other_rows)};

static const struct option_group *const groups[] = {
    &target_options,     &report_options,    &timeline_options, &hang_options,
    &heap_check_options, &heap_options,      &core_options,     &profile_options,
    &filter_options,     &library_options,   &output_options,   &time_options,
    &summary_options,    &injection_options, &other_options,    NULL,
};

static void set_defaults(struct options *options)
{
    options->text.result_column = 40;
    options->text.indent = 2;
}

const struct option_table own_table = {
    .usage =
        "Usage: trace [OPTION]... COMMAND [ARGUMENT]...\n"
        "       trace [OPTION]... -p PID\n"
        "Shows the syscalls and library calls that a program makes.\n"
        "\n"
        "  trace -f -p PID               what is this process doing? Ctrl-C leaves it running\n"
        "  trace -e open,connect ./app   which files and servers does it use?\n"
        "  trace -c ./app                where do its calls and their time go?\n"
        "  trace --lib libssl ./app      what does it send before encryption?\n",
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

static void print_row(FILE *out, const struct option_row *row)
{
    auto_buffer struct buffer names = {0};

    if (row->letter)
        buffer_add_format(&names, "-%c%s", row->letter, row->names ? ", " : "");
    if (row->names)
        buffer_add_format(&names, "%s--%.*s", row->letter ? "" : "    ",
                          (int)strcspn(row->names, " "), row->names);
    if (row->argument)
        buffer_add_format(&names, option_argument_is_optional(row) ? "%s" : " %s", row->argument);
    fprintf(out, "  %-36s %s\n", buffer_text(&names), row->help);
}

void options_print_help(const struct options *options, FILE *out)
{
    const struct option_table *table = options->as_ltrace ? &ltrace_table : &own_table;

    fputs(table->usage, out);
    for (const struct option_group *const *group = table->groups; *group; group++) {
        fprintf(out, "\n%s:\n", (*group)->heading);
        for (size_t row = 0; row < (*group)->count; row++)
            if ((*group)->rows[row].help)
                print_row(out, &(*group)->rows[row]);
    }
}
