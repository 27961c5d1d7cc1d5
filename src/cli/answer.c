#include "cli/answer.h"

#include "output/json_syntax.h"

static struct error *write_lines(FILE *file, const struct options *options,
                                 const struct buffer *lines, const char *name)
{
    auto_buffer struct buffer header = {0};

    if (options->json)
        json_add_header(&header);
    fputs(buffer_text(&header), file);
    if (lines->length > 0)
        fwrite(lines->bytes, 1, lines->length, file);
    return fflush(file) == 0 && !ferror(file) ? NULL : error_from_errno("cannot write to %s", name);
}

struct error *answer_write(const struct options *options, const struct buffer *lines)
{
    const char *command = options->output_command, *name = command ?: options->output_path;

    if (!name)
        return write_lines(stdout, options, lines, "standard output");

    /* NOLINTNEXTLINE(cert-env33-c): the user has asked for a shell command */
    FILE *file = command ? popen(command, "we") : fopen(name, options->append ? "ae" : "we");
    if (!file)
        return error_from_errno("cannot write to %s", name);

    struct error *error = write_lines(file, options, lines, name);
    if (command)
        pclose(file);
    else if (fclose(file) != 0 && !error)
        return error_from_errno("cannot write to %s", name);
    return error;
}
