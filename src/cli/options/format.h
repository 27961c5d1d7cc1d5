/* --format: the forms that output can take. */
#ifndef CLI_OPTIONS_FORMAT_H
#define CLI_OPTIONS_FORMAT_H

#include "cli/options/words.h"

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_PERFETTO,
    FORMAT_OTLP,
    FORMAT_SVG,
    FORMAT_FOLDED,
    FORMAT_PPROF,
};

#define FORMAT_HELP "text, json, perfetto, otlp, svg, folded or pprof"

extern const struct choice format_choices[];

struct options;

struct error *format_choose(struct options *options, struct argument name) MUST_CHECK;

/* As --format takes it. */
const char *format_name(enum format format);

#endif
