/* Where the log goes, and what its lines hold. */
#include "cli/options/syscall_names.h"
#include "cli/options/table.h"

#include <limits.h>

static struct error *set_output(struct options *options, struct argument target)
{
    bool piped = *target.text == '|' || *target.text == '!';

    options->output_command = piped ? target.text + 1 : NULL;
    options->output_path = piped ? NULL : target.text;
    return NULL;
}

static struct error *want_json(struct options *options, struct argument none)
{
    return format_choose(options, (struct argument){none.option, "json"});
}

static struct error *set_color(struct options *options, struct argument when)
{
    static const struct choice times[] = {
        {"auto", COLORED_ON_TERMINAL}, {"always", COLORED_ALWAYS}, {"never", COLORED_NEVER}, {0}};
    int chosen = COLORED_ON_TERMINAL;
    struct error *error = when.text ? parse_choice(when, times, &chosen) : NULL;

    options->colored = chosen;
    return error;
}

static struct error *set_constant_style(struct options *options, struct argument name)
{
    static const struct choice styles[] = {
        {"abbrev", CONSTANTS_NAMED}, {"raw", CONSTANTS_RAW}, {"verbose", CONSTANTS_BOTH}, {0}};
    int style;
    struct error *error = parse_choice(name, styles, &style);

    options->text.style.constants = (enum constant_style)style;
    return error;
}

static const struct choice hex_styles[] = {{"none", HEX_NEVER},
                                           {"non-ascii-chars", HEX_ESCAPES},
                                           {"non-ascii", HEX_IF_BINARY},
                                           {"all", HEX_ALWAYS},
                                           {0}};

static struct error *set_hex_style(struct options *options, struct argument name)
{
    int style = HEX_ALWAYS;
    struct error *error = name.text ? parse_choice(name, hex_styles, &style) : NULL;

    options->given.hex.named = true;
    options->text.style.hex = (enum hex_style)style;
    return error;
}

static struct error *set_string_limit(struct options *options, struct argument limit)
{
    return parse_size(limit, 0, MAX_STRING_LIMIT, &options->decoding.string_limit);
}

static struct error *set_column(struct options *options, struct argument column)
{
    return parse_size(column, 0, USHRT_MAX, &options->text.result_column);
}

static struct error *want_verbose(struct options *options, struct argument none UNUSED)
{
    options->decoding.verbose = true;
    options->decoding.abbreviated_calls = NULL;
    return NULL;
}

static struct error *set_abbreviated(struct options *options, struct argument set)
{
    options->decoding.verbose = false;
    options->decoding.abbreviated_calls = &options->abbreviated_calls;
    return syscall_set_parse(&options->abbreviated_calls, set.text, false);
}

static struct error *set_deep(struct options *options, struct argument set)
{
    options->decoding.deep_calls = &options->deep_calls;
    return syscall_set_parse(&options->deep_calls, set.text, false);
}

static struct error *set_raw(struct options *options, struct argument set)
{
    options->decoding.raw_calls = &options->raw_calls;
    return syscall_set_parse(&options->raw_calls, set.text, false);
}

static struct error *set_dump_reads(struct options *options, struct argument set)
{
    return parse_fd_set(set.text, &options->text.dump_reads);
}

static struct error *set_dump_writes(struct options *options, struct argument set)
{
    return parse_fd_set(set.text, &options->text.dump_writes);
}

static const struct choice fd_details[] = {{"path", SHOW_FD_PATH},
                                           {"dev", SHOW_FD_DEVICE},
                                           {"socket", SHOW_FD_SOCKET},
                                           {"eventfd", SHOW_FD_EVENTFD},
                                           {"pidfd", SHOW_FD_PIDFD},
                                           {"signalfd", SHOW_FD_SIGNALFD},
                                           {0}};

static struct error *set_fd_details(struct options *options, struct argument set)
{
    options->given.fds.named = true;
    return parse_mask(set.text ?: "path", "decode-fds", fd_details, &options->decoding.fds);
}

static const struct choice pid_details[] = {{"comm", SHOW_PID_COMM}, {"pidns", SHOW_PID_OURS}, {0}};

static struct error *set_pid_details(struct options *options, struct argument set)
{
    return parse_mask(set.text, "decode-pids", pid_details, &options->decoding.pids);
}

static struct error *set_namespaces(struct options *options, struct argument which)
{
    options->decoding.new_namespaces = strcmp(which.text, "new") == 0;
    return options->decoding.new_namespaces
               ? NULL
               : error_new("invalid -e namespace= argument: '%s'", which.text);
}

static const struct choice messages[] = {{"attach", QUIET_ATTACH},
                                         {"exit exits", QUIET_EXIT},
                                         {"path-resolution", QUIET_PATH_RESOLUTION},
                                         {"personality", QUIET_PERSONALITY},
                                         {"thread-execve superseded", QUIET_THREAD_EXEC},
                                         {0}};

static struct error *set_quiet(struct options *options, struct argument set)
{
    options->given.quiet.named = true;
    return parse_mask(set.text ?: "attach,personality", "quiet", messages, &options->quiet);
}

static struct error *set_stacks(struct options *options, struct argument detail)
{
    static const struct choice details[] = {{"symbol", false}, {"source", true}, {0}};
    int sources = options->unwinding.sources;
    struct error *error = detail.text ? parse_choice(detail, details, &sources) : NULL;

    /* -kk */
    options->unwinding.sources = sources || (options->stacks && !detail.text);
    options->stacks = true;
    return error;
}

static struct error *set_frame_limit(struct options *options, struct argument limit)
{
    return parse_size(limit, 1, INT_MAX, &options->unwinding.frame_limit);
}

SETTER(want_comm, decoding.pids, options->decoding.pids | SHOW_PID_COMM)
SETTER(want_our_ids, decoding.pids, options->decoding.pids | SHOW_PID_OURS)

/* clang-format off */
static const struct option_row rows[] = {
    {'o', "output", "FILE", "write to a file, or to '|COMMAND', not to standard error", .apply = set_output},
    {'A', "output-append-mode", NULL, "add to the file, instead of emptying it", FLAG(append)},
    {0, "output-separately", NULL, "a file for each thread, FILE.TID", FLAG(separate_files)},
    {0, "json", NULL, "one JSON object a line", .apply = want_json},
    {0, "format", "NAME", FORMAT_HELP, .apply = format_choose, .choices = format_choices},
    {0, "color", "[=auto|always|never]", "color the log; by default, on a terminal", .apply = set_color},
    {'s', "string-limit", "N", "bytes to show of a string (32)", .apply = set_string_limit},
    {'v', "no-abbrev", NULL, "whole structures, arrays, environments and reports", .apply = want_verbose},
    {0, "abbrev", "SYSCALLS", "as -v, but not for these syscalls", .apply = set_abbreviated, .qualifiers = "abbrev a"},
    {0, "verbose", "SYSCALLS", "follow pointers to structures only for these", .apply = set_deep, .qualifiers = "verbose v"},
    {0, "raw", "SYSCALLS", "the arguments of these as plain numbers", .apply = set_raw, .qualifiers = "raw x"},
    {0, "read", "FDS", "dump all that is read from these descriptors", .apply = set_dump_reads, .qualifiers = "read reads r"},
    {0, "write", "FDS", "dump all that is written to these descriptors", .apply = set_dump_writes, .qualifiers = "write writes w"},
    {'y', NULL, NULL, "the path of each descriptor; -yy: sockets' ends and more", COUNT(given.fds.letters)},
    {0, "decode-fds", "[=SET]", "what to show of descriptors: path, socket, dev, eventfd, pidfd, signalfd", .apply = set_fd_details, .choices = fd_details, .qualifiers = "decode-fds decode-fd"},
    {'Y', NULL, NULL, "the name of each process", .apply = want_comm},
    {0, "decode-pids", "SET", "comm: as -Y; pidns: each id in trace's own pid namespace too", .apply = set_pid_details, .choices = pid_details, .qualifiers = "decode-pids decode-pid"},
    {0, "pidns-translation", NULL, "as --decode-pids pidns", .apply = want_our_ids},
    {0, "namespace", "new", "the namespaces that a call enters", .apply = set_namespaces, .qualifiers = "namespace"},
    {'x', NULL, NULL, "binary strings in hex; -xx: all strings", COUNT(given.hex.letters)},
    {0, "strings-in-hex", "[=WHICH]", "strings to show in hex: all, non-ascii, non-ascii-chars or none", .apply = set_hex_style, .choices = hex_styles},
    {'X', "const-print-style", "abbrev|raw|verbose", "constants as names, as numbers or as both", .apply = set_constant_style},
    {'N', "arg-names", NULL, "the name of each argument", FLAG(text.style.argument_names)},
    {'n', "syscall-number", NULL, "the number of each syscall", FLAG(text.syscall_numbers)},
    {'i', "instruction-pointer", NULL, "the address that each call was made from", FLAG(text.addresses)},
    {'k', "stack-trace stack-traces", "[=symbol|source]", "the stack of each call; -kk: with files and lines", .apply = set_stacks},
    {0, "stack-trace-frame-limit", "N", "frames to show of a stack (256)", .apply = set_frame_limit},
    {0, "always-show-pid", NULL, "the thread's id, even if it is the only one", FLAG(given.always_show_pid)},
    {'a', "columns", "N", "the column of results (40)", .apply = set_column},
    {'q', NULL, NULL, "no attach messages; -qq: no exit lines; -qqq: none at all", COUNT(given.quiet.letters)},
    {0, "quiet silent silence", "[=SET]", "messages to leave out: attach, exit, path-resolution, personality, thread-execve", .apply = set_quiet, .choices = messages, .qualifiers = "quiet silent silence q"},
};
/* clang-format on */

const struct option_group output_options = {"Output", rows, COUNT_OF(rows)};
