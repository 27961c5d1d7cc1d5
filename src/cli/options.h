/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "engine/engine.h"
#include "output/text.h"
#include "report/summary.h"

enum action { ACTION_TRACE, ACTION_HELP, ACTION_VERSION };

struct options {
    enum action action;
    char **command; /* NULL if none */
    pid_list pids;

    struct engine_options engine;
    bool syscalls_chosen;
    VECTOR(const char *) libraries;
    bool imports;

    const char *output_path;
    bool separate_files;
    bool json;
    bool hide_log, summarize;
    unsigned follow, quiet, time_detail, hex, fd_detail; /* how often -f, -q, -t, -x, -y came */
    enum outcome_filter outcomes;
    struct decode_options decoding;
    struct text_options text;
    struct summary_options summary;
};

/* Free the options whether or not this succeeds. */
struct error *options_parse(struct options *options, int argc, char **argv) MUST_CHECK;
void options_free(struct options *options);

static inline bool options_trace_libraries(const struct options *options)
{
    return options->libraries.count > 0 || options->imports;
}

#endif
