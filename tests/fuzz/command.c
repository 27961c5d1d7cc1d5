#include "command.h"

enum { MAX_WORDS = 24 };

static struct memory_file input_file, output_file;

static struct options *parse(const char *words, struct arena *arena)
{
    char *rest = arena_copy(arena, words, strlen(words));
    char **argv = arena_zalloc(arena, MAX_WORDS * sizeof *argv);
    struct options *options = ARENA_NEW(arena, struct options);
    int argc = 0;

    argv[argc++] = "trace";
    for (char *word; (word = strsep(&rest, " "));)
        argv[argc++] = strcmp(word, "INPUT") == 0 ? input_file.path : word;
    argv[argc++] = "-o";
    argv[argc++] = output_file.path;
    if (!strstr(words, "INPUT"))
        argv[argc++] = "program";

    struct error *error = options_parse(options, argc, argv);
    if (error)
        fail(error->message, NULL);
    return options;
}

const struct options *command_begin(struct command_line *command, struct input input)
{
    memory_file_fill(&input_file, input);
    memory_file_fill(&output_file, (struct input){0});
    command->options = command->options ?: parse(command->words, &command->arena);
    return command->options;
}

void command_check_output(const struct options *options)
{
    auto_buffer struct buffer text = {0};

    memory_file_read(&output_file, &text);
    if (options->format == FORMAT_JSON || options->format == FORMAT_OTLP)
        check_json_lines(&text);
    else
        check_text(&text);
}

void command_forget(struct command_line *command)
{
    options_free(command->options);
    command->options = NULL;
    arena_free(&command->arena);
}
