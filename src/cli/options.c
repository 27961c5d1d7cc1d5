/* Parses the command line by the option table, and works out what the options imply. */
#include "cli/options.h"

#include "base/spelling.h"
#include "cli/option_table.h"
#include "cli/syscall_names.h"

#include <getopt.h>

enum { FIRST_LONG_CODE = 256, DEFAULT_STRING_LIMIT = 32, DEFAULT_RESULT_COLUMN = 40 };

static const struct option_row *row_of(int code)
{
    if (code >= FIRST_LONG_CODE)
        return &option_table[code - FIRST_LONG_CODE];
    for (size_t i = 0; code != 0 && i < option_count; i++)
        if (option_table[i].letter == code)
            return &option_table[i];
    return NULL;
}

static struct error *apply(struct options *options, const struct option_row *row)
{
    if (row->apply)
        return row->apply(options, optarg);
    if (row->flag)
        *(bool *)((char *)options + row->flag) = true;
    else
        ++*(unsigned *)((char *)options + row->count);
    return NULL;
}

static struct error *unknown_long_option(const char *word)
{
    auto_free char *name = xasprintf("%.*s", (int)strcspn(word + 2, "="), word + 2);
    struct spelling spelling = {.typed = name};

    for (size_t i = 0; i < option_count; i++)
        if (option_table[i].name)
            spelling_consider(&spelling, option_table[i].name);
    return spelling_error(&spelling, "option", "--");
}

static struct error *misused_option(int code, const char *word)
{
    const struct option_row *row = row_of(optopt);

    if (code == ':')
        return error_new("%s needs an argument: %s", word, row->argument);
    if (optopt >= FIRST_LONG_CODE)
        return error_new("--%s takes no argument", row->name);
    if (optopt != 0)
        return error_new("unknown option '-%c'; -h lists them all", optopt);
    return unknown_long_option(word);
}

static struct error *read_arguments(struct options *options, int argc, char **argv)
{
    auto_free struct option *names = xcalloc(option_count + 1, sizeof *names);
    auto_buffer struct buffer letters = {0};
    size_t name_count = 0;

    buffer_add(&letters, "+:");
    for (size_t i = 0; i < option_count; i++) {
        const struct option_row *row = &option_table[i];
        if (row->letter)
            buffer_add_format(&letters, "%c%s", row->letter, row->argument ? ":" : "");
        if (row->name)
            names[name_count++] =
                (struct option){row->name, row->argument ? required_argument : no_argument, NULL,
                                FIRST_LONG_CODE + (int)i};
    }
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, buffer_text(&letters), names, NULL)) != -1;) {
        struct error *error = code == '?' || code == ':' ? misused_option(code, argv[optind - 1])
                                                         : apply(options, row_of(code));
        if (error)
            return error;
    }
    options->command = optind < argc ? argv + optind : NULL;
    return NULL;
}

/* An unquoted -p $(pidof nginx) leaves all but the first pid where the command would be. */
static struct error *take_stray_pids(struct options *options)
{
    if (options->pids.count == 0 || !options->command)
        return NULL;
    for (char **word = options->command; *word; word++)
        if (**word == '\0' || (*word)[strspn(*word, "0123456789")] != '\0')
            return NULL;

    struct error *error = NULL;
    for (char **word = options->command; *word && !error; word++)
        error = row_of('p')->apply(options, *word);
    options->command = NULL;
    return error;
}

static struct error *check(const struct options *options)
{
    if (!options->command && options->pids.count == 0)
        return error_new("give a command to run, or -p PID; -h shows examples");
    if (options->separate_files && options->summarize)
        return error_new("-ff writes a file for each thread, so it cannot go with -c or -C");
    if (!options->summarize && options->summary.wall_clock)
        return error_new("-w changes the summary, so it needs -c or -C");
    return NULL;
}

static void derive_text(struct options *options)
{
    struct text_options *text = &options->text;
    bool several = options->engine.follow_threads || options->pids.count > 1 ||
                   (options->pids.count > 0 && options->command);

    text->time = MIN(options->time_detail, TIME_UNIX);
    text->style.hex = options->hex ? MIN(options->hex + 1, HEX_ALWAYS) : 0;
    text->hide_exits = options->quiet >= 2;
    text->hide_thread_exec = options->quiet >= 3;
    if (options->separate_files)
        text->tid = TID_NEVER;
    else if (options->output_path && several &&
             (options->follow || !options->engine.follow_threads))
        text->tid = TID_ALWAYS;
    else
        text->tid = TID_IF_SEVERAL;
}

static struct error *derive(struct options *options)
{
    bool libraries = options_trace_libraries(options);

    options->summarize |= options->hide_log;
    options->separate_files = options->follow >= 2 && options->output_path;
    options->decoding.fds = options->fd_detail > 1 ? ~0U : options->fd_detail;
    options->decoding.all_fields = options->decoding.verbose;
    options->decoding.constants = options->json ? CONSTANTS_NAMED : options->text.style.constants;
    options->summary.json = options->json;
    options->summary.outcomes = options->outcomes;
    options->engine.follow_processes = options->follow > 0;
    options->engine.follow_threads = options->follow > 0 || libraries;
    options->engine.system_time = options->summarize && !options->summary.wall_clock;
    options->engine.hints = options->quiet == 0 && isatty(STDERR_FILENO);
    derive_text(options);
    if (options->syscalls_chosen || libraries)
        return NULL;
    return syscall_set_parse(&options->engine.syscalls, "all", false);
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.decoding.string_limit = DEFAULT_STRING_LIMIT,
                                .text.result_column = DEFAULT_RESULT_COLUMN};

    struct error *error = read_arguments(options, argc, argv);
    if (error || options->action != ACTION_TRACE)
        return error;
    return take_stray_pids(options) ?: derive(options) ?: check(options);
}

void options_free(struct options *options)
{
    vector_free(&options->pids);
    vector_free(&options->libraries);
}
