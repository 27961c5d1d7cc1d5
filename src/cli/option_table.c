#include "cli/option_table.h"

#include "base/spelling.h"
#include "cli/syscall_names.h"

#include <errno.h>
#include <limits.h>

static struct error *parse_number(const char *text, const char *what, long lowest, long highest,
                                  long *number)
{
    char *end;

    errno = 0;
    *number = strtol(text, &end, 10);
    if (errno != 0 || end == text || *end != '\0' || *number < lowest || *number > highest)
        return error_new("invalid %s '%s': expected a number from %ld to %ld", what, text, lowest,
                         highest);
    return NULL;
}

struct choice {
    const char *name;
    int value;
};

/* The choices end with one that has no name. */
static struct error *choose(const char *text, const char *what, const struct choice *choices,
                            int *value)
{
    struct spelling spelling = {.typed = text};

    for (; choices->name; choices++) {
        if (strcmp(choices->name, text) == 0) {
            *value = choices->value;
            return NULL;
        }
        spelling_consider(&spelling, choices->name);
    }
    return spelling_error(&spelling, what, "");
}

/* pidof separates with spaces, pgrep with newlines, and people with commas. */
static struct error *add_pids(struct options *options, const char *list)
{
    static const char separators[] = ", \t\r\n";
    auto_free char *copy = xstrdup(list);
    char *rest, *word = strtok_r(copy, separators, &rest);

    if (!word)
        return error_new("-p needs a process id, and got an empty list");
    for (; word; word = strtok_r(NULL, separators, &rest)) {
        long pid;
        struct error *error = parse_number(word, "process id", 1, INT_MAX, &pid);
        if (error)
            return error;
        vector_push(&options->pids, (pid_t)pid);
    }
    return NULL;
}

static struct error *set_trace(struct options *options, const char *list)
{
    options->syscalls_chosen = true;
    return syscall_set_parse(&options->engine.syscalls, list, false);
}

static struct error *set_expression(struct options *options, const char *text)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz-");

    if (text[length] != '=') {
        options->syscalls_chosen = true;
        return syscall_set_parse(&options->engine.syscalls, text, true);
    }
    if (strncmp(text, "trace=", length + 1) == 0 || strncmp(text, "t=", length + 1) == 0)
        return set_trace(options, text + length + 1);
    return error_new("unknown qualifier '%.*s=' for -e; use -e LIST or -e trace=LIST", (int)length,
                     text);
}

static struct error *add_library(struct options *options, const char *pattern)
{
    if (*pattern == '\0')
        return error_new("--lib needs the name of a library, such as libssl");
    vector_push(&options->libraries, pattern);
    return NULL;
}

static struct error *set_output(struct options *options, const char *path)
{
    if (*path == '|' || *path == '!')
        return error_new("-o cannot start a command; use -o >(command) in the shell");
    options->output_path = path;
    return NULL;
}

static struct error *set_format(struct options *options, const char *name)
{
    static const struct choice formats[] = {{"text", false}, {"json", true}, {0}};
    int json = false;
    struct error *error = choose(name, "format", formats, &json);

    options->json = json;
    return error;
}

static struct error *set_constant_style(struct options *options, const char *name)
{
    static const struct choice styles[] = {
        {"abbrev", CONSTANTS_NAMED}, {"raw", CONSTANTS_RAW}, {"verbose", CONSTANTS_BOTH}, {0}};
    int style = 0;
    struct error *error = choose(name, "style of constants", styles, &style);

    options->text.style.constants = (enum constant_style)style;
    return error;
}

static struct error *set_order(struct options *options, const char *name)
{
    static const struct choice orders[] = {
        {"time", ORDER_TIME},
        {"min-time", ORDER_MIN_TIME},
        {"max-time", ORDER_MAX_TIME},
        {"avg-time", ORDER_AVERAGE_TIME},
        {"calls", ORDER_CALLS},
        {"errors", ORDER_ERRORS},
        {"name", ORDER_NAME},
        {"nothing", ORDER_NUMBER},
        {0},
    };
    int order = 0;
    struct error *error = choose(name, "sort order", orders, &order);

    options->summary.order = (enum summary_order)order;
    return error;
}

static struct error *set_string_limit(struct options *options, const char *text)
{
    long limit;
    struct error *error = parse_number(text, "string limit", 0, INT_MAX, &limit);

    options->decoding.string_limit = (size_t)limit;
    return error;
}

static struct error *set_column(struct options *options, const char *text)
{
    long column;
    struct error *error = parse_number(text, "column", 0, USHRT_MAX, &column);

    options->text.result_column = (size_t)column;
    return error;
}

/* An option that stores one value in an enum. */
#define SETTER(function, field, value)                                       \
    static struct error *function(struct options *options, const char *none) \
    {                                                                        \
        (void)none;                                                          \
        options->field = value;                                              \
        return NULL;                                                         \
    }

SETTER(want_successful, outcomes, OUTCOME_SUCCESSFUL)
SETTER(want_failed, outcomes, OUTCOME_FAILED)
SETTER(want_filter, engine.filter, FILTER_REQUESTED)
SETTER(want_no_filter, engine.filter, FILTER_NEVER)
SETTER(want_comm, decoding.pids, options->decoding.pids | SHOW_PID_COMM)
SETTER(want_our_ids, decoding.pids, options->decoding.pids | SHOW_PID_OURS)
SETTER(want_help, action, ACTION_HELP)
SETTER(want_version, action, ACTION_VERSION)

#define HEADING(text) .help = text
#define FLAG(field) .flag = offsetof(struct options, field)
#define COUNT(field) .count = offsetof(struct options, field)

/* clang-format off */
const struct option_row option_table[] = {
    {HEADING("What to trace")},
    {'p', "attach", "PID", "a running process; repeat it, or give a list", .apply = add_pids},
    {'f', "follow-forks", NULL, "threads and children too; -ff: a file each, with -o", COUNT(follow)},
    {'e', NULL, "LIST", "only these syscalls; open also means openat, and so on", .apply = set_expression},
    {0, "trace", "LIST", "exactly these syscalls, as -e trace=LIST", .apply = set_trace},
    {'l', "lib", "PATTERN", "calls into matching libraries; repeatable", .apply = add_library},
    {0, "plt", NULL, "calls that the executable makes to its imports", FLAG(imports)},
    {'z', "successful-only", NULL, "only calls that succeed", .apply = want_successful},
    {'Z', "failed-only", NULL, "only calls that fail", .apply = want_failed},

    {HEADING("Output")},
    {'o', "output", "FILE", "write to a file instead of standard error", .apply = set_output},
    {0, "json", NULL, "one JSON object a line", FLAG(json)},
    {0, "format", "NAME", "text or json", .apply = set_format},
    {'s', "string-limit", "N", "bytes to show of a string (32)", .apply = set_string_limit},
    {'v', "no-abbrev", NULL, "whole structures, arrays and environments", FLAG(decoding.verbose)},
    {'y', "decode-fds", NULL, "the path of each file descriptor", COUNT(fd_detail)},
    {'Y', NULL, NULL, "the name of each process", .apply = want_comm},
    {0, "pidns-translation", NULL, "each id as we know it, too", .apply = want_our_ids},
    {'x', NULL, NULL, "binary strings in hex; -xx: all strings", COUNT(hex)},
    {'N', "arg-names", NULL, "the name of each argument", FLAG(text.style.argument_names)},
    {'X', "const-print-style", "STYLE", "constants as abbrev, raw or verbose", .apply = set_constant_style},
    {'a', "columns", "N", "the column of results (40)", .apply = set_column},
    {'q', NULL, NULL, "no attach messages; -qq: no exit lines either", COUNT(quiet)},

    {HEADING("Time")},
    {'t', NULL, NULL, "time of day; -tt: microseconds; -ttt: since 1970", COUNT(time_detail)},
    {'r', "relative-timestamps", NULL, "time since the previous line", FLAG(text.relative_time)},
    {'T', "syscall-times", NULL, "time spent in each call", FLAG(text.durations)},

    {HEADING("Summary")},
    {'c', "summary-only", NULL, "count calls, errors and time instead of logging", FLAG(hide_log)},
    {'C', "summary", NULL, "log, and count too", FLAG(summarize)},
    {'w', "summary-wall-clock", NULL, "count elapsed time, not system time", FLAG(summary.wall_clock)},
    {'S', "summary-sort-by", "KEY", "time, calls, errors, name, min-time, ...", .apply = set_order},

    {HEADING("Other")},
    {0, "seccomp-bpf", NULL, "filter in the kernel even under an inherited filter", .apply = want_filter},
    {0, "no-seccomp-bpf", NULL, "never filter in the kernel", .apply = want_no_filter},
    {'h', "help", NULL, "show this help", .apply = want_help},
    {'V', "version", NULL, "show the version", .apply = want_version},
};
/* clang-format on */

const size_t option_count = COUNT_OF(option_table);

static void print_row(FILE *out, const struct option_row *row)
{
    auto_buffer struct buffer names = {0};

    if (row->letter)
        buffer_add_format(&names, "-%c%s", row->letter, row->name ? ", " : "");
    if (row->name)
        buffer_add_format(&names, "%s--%s", row->letter ? "" : "    ", row->name);
    if (row->argument)
        buffer_add_format(&names, " %s", row->argument);
    fprintf(out, "  %-30s %s\n", buffer_text(&names), row->help);
}

void print_help(FILE *out)
{
    fputs("Usage: trace [OPTION]... COMMAND [ARGUMENT]...\n"
          "       trace [OPTION]... -p PID\n"
          "Shows the syscalls and library calls that a program makes.\n"
          "\n"
          "  trace -f -p PID               what is this process doing? Ctrl-C leaves it running\n"
          "  trace -e open,connect ./app   which files and servers does it use?\n"
          "  trace -c ./app                where do its calls and their time go?\n"
          "  trace --lib libssl ./app      what does it send before encryption?\n",
          out);
    for (const struct option_row *row = option_table; row < option_table + option_count; row++) {
        if (row->letter || row->name)
            print_row(out, row);
        else
            fprintf(out, "\n%s:\n", row->help);
    }
}
