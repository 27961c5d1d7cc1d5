/* The options that trace takes when it stands in for ltrace. */
#include "cli/message.h"
#include "cli/options/ltrace_filter.h"
#include "cli/options/syscall_names.h"
#include "cli/options/table.h"
#include "image/demangle.h"

#include <limits.h>

enum { MAX_INDENT = 20 };

static struct error *add_imports(struct options *options, struct argument filter)
{
    options->ltrace.callers = true;
    return ltrace_filter_parse(options, filter, RULE_IMPORTS);
}

static struct error *add_entries(struct options *options, struct argument filter)
{
    return ltrace_filter_parse(options, filter, RULE_ENTRIES);
}

static struct error *add_library(struct options *options, struct argument pattern)
{
    if (*pattern.text == '\0')
        return invalid_argument(pattern);
    options->ltrace.callers = true;
    vector_push(&options->rules,
                (struct rule){RULE_EXPORTS, .object = pattern.text, .spelling = pattern.text});
    return NULL;
}

static struct error *want_syscalls(struct options *options, struct argument none UNUSED)
{
    return syscall_set_parse(&options->engine.syscalls, "all", false);
}

static struct error *add_prototypes(struct options *options, struct argument list)
{
    char *rest = arena_copy(&options->strings, list.text, strlen(list.text));

    for (const char *path; (path = strsep(&rest, ":"));)
        if (*path)
            vector_push(&options->prototype_files, path);
    return NULL;
}

static struct error *add_pids(struct options *options, struct argument list)
{
    return options_add_pids(options, list.text);
}

/* ltrace counts columns from 1. */
static struct error *set_column(struct options *options, struct argument column)
{
    size_t number = 0;
    struct error *error = parse_size(column, 0, USHRT_MAX, &number);

    options->text.result_column = number - (number > 0);
    return error;
}

static struct error *set_indent(struct options *options, struct argument width)
{
    return parse_size(width, 0, MAX_INDENT, &options->text.indent);
}

static struct error *set_string_limit(struct options *options, struct argument limit)
{
    return parse_size(limit, 0, MAX_STRING_LIMIT, &options->decoding.string_limit);
}

static struct error *set_array_limit(struct options *options, struct argument limit)
{
    return parse_size(limit, 1, MAX_STRING_LIMIT, &options->decoding.array_limit);
}

static struct error *set_stacks(struct options *options, struct argument frames)
{
    options->stacks = true;
    return parse_size(frames, 1, INT_MAX, &options->unwinding.frame_limit);
}

static struct error *refuse(struct options *options UNUSED, struct argument argument)
{
    return error_new("%s is an option of ltrace that trace does not have", argument.option);
}

SETTER(want_demangling, ltrace.demangle, demangle)
SETTER(hide_signals, signals.inverted, false)
SETTER(set_output, output_path, argument.text)
SETTER(set_user, user, argument.text)
SETTER(want_help, action, ACTION_HELP)
SETTER(want_version, action, ACTION_VERSION)

/* clang-format off */
static const struct option_row call_rows[] = {
    {'e', NULL, "FILTER", "calls to imports, as in malloc+free or '*@MAIN-str*'", .apply = add_imports},
    {'x', NULL, "FILTER", "also every entry into these functions", .apply = add_entries},
    {'l', "library", "PATTERN", "calls into matching libraries", .apply = add_library},
    {'L', NULL, NULL, "not the executable's imports, which are the default", FLAG(given.no_imports)},
    {'S', NULL, NULL, "syscalls too", .apply = want_syscalls},
    {'b', "no-signals", NULL, "no lines for signals", .apply = hide_signals},
};

static const struct option_row process_rows[] = {
    {'p', NULL, "PID", "a running process; repeat it, or give a list", .apply = add_pids},
    {'f', NULL, NULL, "children too, with an id on each line", FLAG(given.follow.named)},
    {'u', NULL, "USER", "run the command as this user", .apply = set_user},
};

static const struct option_row output_rows[] = {
    {'o', "output", "FILE", "write here, not to standard error", .apply = set_output},
    {'c', NULL, NULL, "count calls and time instead of logging", FLAG(hide_log)},
    {'C', "demangle", NULL, "C++ and Rust names as their source has them", .apply = want_demangling},
    {'F', "config", "FILE[:FILE]...", "prototypes of more functions", .apply = add_prototypes},
    {'s', NULL, "N", "bytes to show of a string (32)", .apply = set_string_limit},
    {'A', NULL, "N", "elements to show of an array (4)", .apply = set_array_limit},
    {'n', "indent", "N", "spaces for each level of nesting (0)", .apply = set_indent},
    {'a', "align", "N", "the column of results (50)", .apply = set_column},
    {'i', NULL, NULL, "the address that each call was made from", FLAG(text.addresses)},
    {'w', "where", "N", "this many frames of each call's stack", .apply = set_stacks},
    {'t', NULL, NULL, "time of day; -tt: microseconds; -ttt: since 1970", COUNT(given.time.letters)},
    {'r', NULL, NULL, "time since the previous line", FLAG(text.relative_time)},
    {'T', NULL, NULL, "time spent in each call", FLAG(text.durations)},
};

static const struct option_row other_rows[] = {
    {'h', "help", NULL, "show this help", .apply = want_help},
    {'V', "version", NULL, "show the version", .apply = want_version},
    {'D', "debug", "[=MASK]", .apply = refuse},
    {'X', NULL, NULL, .apply = refuse},
};
/* clang-format on */

static void set_defaults(struct options *options)
{
    options->as_ltrace = true;
    options->text.result_column = 49;
    options->decoding.array_limit = 4;
    options->interruption = INTERRUPTION_ENDS_TRACE;
    options->quiet = QUIET_ATTACH | QUIET_PERSONALITY;
    options->given.quiet.named = true;
    options->given.syscalls = true;
}

/* ltrace does not see the two calls that the C runtime adds to every program. */
static void add_default_rules(struct options *options)
{
    static const struct rule rules[] = {
        {RULE_IMPORTS, .object = MAIN_OBJECT, .spelling = "the default filter"},
        {RULE_IMPORTS, .excludes = true, .function = "__libc_start_main", .object = MAIN_OBJECT},
        {RULE_IMPORTS, .excludes = true, .function = "__cxa_finalize", .object = MAIN_OBJECT},
    };

    for (size_t i = 0; i < COUNT_OF(rules); i++)
        vector_push(&options->rules, rules[i]);
}

static struct error *settle(struct options *options)
{
    if (options->text.relative_time && options->given.time.letters)
        return misuse(error_new("-r and -t are mutually exclusive"));
    if (!options->ltrace.callers && !options->given.no_imports)
        add_default_rules(options);
    if (options->prototype_files.count > 0 && !options_trace_libraries(options)) {
        message("-F has no effect when -L leaves no library calls");
        options->prototype_files.count = 0;
    }

    /* Scripts give these along with -c, and ltrace says nothing. */
    if (options->hide_log) {
        options->text = (struct text_options){0};
        options->given.time.letters = 0;
        options->stacks = false;
    }
    options->ltrace.all_threads = options->given.follow.named;
    options->summary.wall_clock = options->hide_log;
    return options_settle(options);
}

static const struct option_group *const groups[] = {
    &(const struct option_group){"Calls", call_rows, COUNT_OF(call_rows)},
    &(const struct option_group){"Processes", process_rows, COUNT_OF(process_rows)},
    &(const struct option_group){"Output", output_rows, COUNT_OF(output_rows)},
    &(const struct option_group){"Other", other_rows, COUNT_OF(other_rows)},
    NULL,
};

const struct option_table ltrace_table = {
    .usage = "Usage: trace --ltrace [OPTION]... COMMAND [ARGUMENT]...\n"
             "       trace --ltrace [OPTION]... -p PID\n"
             "Shows library calls, with the options and the lines of ltrace.\n"
             "Under the name ltrace, it needs no --ltrace.\n",
    .notes = "`man trace-ltrace` has the filters, and what differs from ltrace.\n",
    .groups = groups,
    .set_defaults = set_defaults,
    .settle = settle,
};
