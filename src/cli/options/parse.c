/* Reads the command line by the option table. */
#include "cli/options/table.h"

#include "base/text.h"

#include <getopt.h>

enum { FIRST_LONG_CODE = 256 };

/* The table, as getopt wants it. A long name's code is its row's index, after FIRST_LONG_CODE. */
struct syntax {
    const struct option_table *table;
    struct buffer letters;
    VECTOR(struct option) names;
    struct arena arena;
};

static void add_long_names(struct syntax *syntax, const struct option_row *row, size_t index)
{
    char *rest = arena_copy(&syntax->arena, row->names, strlen(row->names));
    int takes = option_argument_is_optional(row) ? optional_argument : row->argument != NULL;

    for (const char *name; (name = strsep(&rest, " "));)
        vector_push(&syntax->names,
                    (struct option){name, takes, NULL, FIRST_LONG_CODE + (int)index});
}

static void build_syntax(struct syntax *syntax)
{
    const struct option_row *row;

    buffer_add(&syntax->letters, "+:");
    for (size_t i = 0; (row = option_row_at(syntax->table, i)); i++) {
        if (row->letter)
            buffer_add_char(&syntax->letters, row->letter);
        if (row->letter && row->argument && !option_argument_is_optional(row))
            buffer_add_char(&syntax->letters, ':');
        if (row->names)
            add_long_names(syntax, row, i);
    }
    vector_push(&syntax->names, (struct option){0});
}

static const struct option_row *row_of(const struct syntax *syntax, int code)
{
    return code >= FIRST_LONG_CODE ? option_row_at(syntax->table, (size_t)(code - FIRST_LONG_CODE))
                                   : option_row_by_letter(syntax->table, code);
}

static struct error *apply(struct options *options, const struct option_row *row,
                           struct argument argument)
{
    vector_push(&options->given.rows, row);
    if (row->apply)
        return row->apply(options, argument);
    if (row->report)
        options_add_report(options, row->report, NULL);
    else if (row->flag)
        *(bool *)((char *)options + row->flag) = true;
    else
        ++*(unsigned *)((char *)options + row->count);
    return NULL;
}

/* The word is unknown, ambiguous, or given with or without an argument by mistake. */
static struct error *long_option_error(const struct syntax *syntax, int code, const char *word)
{
    auto_free char *typed = xasprintf("%.*s", (int)strcspn(word + 2, "="), word + 2);
    auto_buffer struct buffer candidates = {0};
    struct spelling spelling = {.typed = typed};
    const char *meant = NULL;

    for (const struct option *option = syntax->names.items; option->name; option++) {
        spelling_consider(&spelling, option->name);
        if (!starts_with(option->name, typed))
            continue;
        buffer_add_format(&candidates, " '--%s'", option->name);
        if (option->val == optopt && (!meant || strcmp(option->name, typed) == 0))
            meant = option->name;
    }
    if (meant)
        return error_new("option '--%s' %s an argument", meant,
                         code == ':' ? "requires" : "doesn't allow");
    if (candidates.length > 0)
        return error_new("option '%s' is ambiguous; possibilities:%s", word,
                         buffer_text(&candidates));
    return spelling_suggest(&spelling, error_new("unrecognized option '%s'", word), "--");
}

static struct error *option_error(const struct syntax *syntax, int code, const char *word)
{
    if (optopt == 0 || optopt >= FIRST_LONG_CODE)
        return long_option_error(syntax, code, word);
    return error_new("%s -- '%c'", code == ':' ? "option requires an argument" : "invalid option",
                     optopt);
}

static struct error *read_options(struct options *options, struct syntax *syntax, int argc,
                                  char **argv)
{
    struct error *error = NULL;
    int code, index;

    while (!error && options->action == ACTION_TRACE &&
           (code = getopt_long(argc, argv, buffer_text(&syntax->letters), syntax->names.items,
                               &index)) != -1) {
        if (code == '?' || code == ':')
            return misuse(option_error(syntax, code, argv[optind - 1]));

        auto_free char *spelled = code < FIRST_LONG_CODE
                                      ? xasprintf("-%c", code)
                                      : xasprintf("--%s", syntax->names.items[index].name);
        error = apply(options, row_of(syntax, code), (struct argument){spelled, optarg});
    }
    options->command = optind < argc ? argv + optind : NULL;
    return error;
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
        error = options_add_pids(options, *word);
    options->command = NULL;
    return error;
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    bool asked = argc > 1 && strcmp(argv[1], "--ltrace") == 0;
    bool named = argc > 0 && strcmp(basename(argv[0]), "ltrace") == 0;
    struct syntax syntax = {.table = asked || named ? &ltrace_table : &own_table};

    *options = (struct options){
        .signals.inverted = true,
        .statuses = STATUS_ANY,
        .decoding.string_limit = 32,
        .summary.order = MEASURE_TOTAL,
    };
    syntax.table->set_defaults(options);
    build_syntax(&syntax);

    optind = 0;
    struct error *error = read_options(options, &syntax, argc - asked, argv + asked);

    /* --flame runs no command, so options may follow its second file. */
    while (!error && options->action == ACTION_TRACE && options->profile.folded_count > 0 &&
           options->command)
        error = options_add_folded(options, argv[asked + optind++])
                    ?: read_options(options, &syntax, argc - asked, argv + asked);
    buffer_free(&syntax.letters);
    vector_free(&syntax.names);
    arena_free(&syntax.arena);
    if (error || options->action != ACTION_TRACE)
        return error;
    return take_stray_pids(options) ?: syntax.table->settle(options);
}

void options_free(struct options *options)
{
    vector_each(path, &options->subjects.paths)
        free(*path);
    vector_each(injection, &options->engine.injections)
        free(*injection);
    vector_free(&options->subjects.paths);
    vector_free(&options->subjects.fds.listed);
    vector_free(&options->engine.injections);
    vector_free(&options->signals.listed);
    vector_free(&options->text.dump_reads.listed);
    vector_free(&options->text.dump_writes.listed);
    vector_free(&options->pids);
    vector_free(&options->given.rows);
    vector_free(&options->cores.triggers);
    vector_free(&options->cores.questions);
    vector_free(&options->environment);
    vector_free(&options->rules);
    vector_free(&options->prototype_files);
    arena_free(&options->strings);
}
