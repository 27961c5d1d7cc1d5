#include "cli/options/format.h"

#include "cli/options.h"

/* clang-format off */
const struct choice format_choices[] = {
    {"text", FORMAT_TEXT},
    {"json", FORMAT_JSON},
    {"perfetto", FORMAT_PERFETTO},
    {"otlp", FORMAT_OTLP},
    {"svg", FORMAT_SVG},
    {"folded", FORMAT_FOLDED},
    {"pprof", FORMAT_PPROF},
    {0},
};
/* clang-format on */

struct error *format_choose(struct options *options, struct argument name)
{
    int format;
    struct error *error = parse_own_choice(name, format_choices, &format);

    options->format = (enum format)format;
    options->given.format = true;
    options->json = format == FORMAT_JSON;
    return error;
}

const char *format_name(enum format format)
{
    const struct choice *choice = format_choices;

    while (choice->value != (int)format)
        choice++;
    return choice->names;
}
