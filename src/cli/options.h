/* The command line. Its parts are in options/. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/options/cores.h"
#include "cli/options/format.h"
#include "cli/options/heap.h"
#include "cli/options/profile.h"
#include "cli/options/reports.h"
#include "cli/options/timeline.h"
#include "decode/subjects.h"
#include "engine/engine.h"
#include "output/ltrace.h"
#include "output/text.h"
#include "probe/probes.h"
#include "report/summary.h"
#include "stack/unwinder.h"

enum action {
    ACTION_TRACE,
    ACTION_HANG,
    ACTION_DUMP,
    ACTION_READ_MEMORY,
    ACTION_MEASURE,
    ACTION_FLAME,
    ACTION_COMPLETE,
    ACTION_OVERVIEW,
    ACTION_HELP,
    ACTION_VERSION
};

/* How far from the program the tracer stands, when it is not its parent. */
enum daemon_mode { DAEMON_NONE, DAEMON_GRANDCHILD, DAEMON_OWN_GROUP, DAEMON_OWN_SESSION };

/* What a signal such as SIGINT does to trace. */
enum interruption {
    INTERRUPTION_DEFAULT,
    INTERRUPTION_KILLS,
    INTERRUPTION_ENDS_TRACE, /* and is passed on to a launched program */
    INTERRUPTION_IGNORED,
    INTERRUPTION_IGNORED_WITH_STOP, /* SIGTSTP too */
};

/* Messages that can be left out. */
enum {
    QUIET_ATTACH = 1 << 0,
    QUIET_EXIT = 1 << 1,
    QUIET_PATH_RESOLUTION = 1 << 2,
    QUIET_PERSONALITY = 1 << 3,
    QUIET_THREAD_EXEC = 1 << 4,
};

/* A setting that has a letter to repeat, such as -q, and a long option. Only one may be used. */
struct level {
    unsigned letters;
    bool named;
};

struct options {
    enum action action;
    bool as_ltrace, hang, heap_check;
    char **command; /* NULL if none */
    pid_list pids;
    VECTOR(const char *) environment; /* NAME=VALUE to set, NAME to remove */
    const char *user, *argv0;
    enum daemon_mode daemon;
    enum interruption interruption;
    nanoseconds duration; /* of the trace; 0 for no limit */
    uint64_t call_limit;  /* 0 for none */

    struct engine_options engine;
    rule_list rules; /* for library calls */
    VECTOR(const char *) prototype_files;
    struct arena strings;
    struct subjects subjects;
    struct number_set signals;
    unsigned statuses;

    const char *output_path;    /* of a file */
    const char *output_command; /* that reads the output instead */
    bool to_standard_output;    /* instead of standard error */
    bool separate_files, append;
    enum format format;
    bool json; /* whether the format is FORMAT_JSON */
    bool debug, fast;
    bool hide_log, summarize;
    unsigned quiet;
    enum { COLORED_ON_TERMINAL, COLORED_ALWAYS, COLORED_NEVER } colored;
    struct decode_options decoding;
    struct syscall_set abbreviated_calls, deep_calls, raw_calls;
    bool stacks;
    struct unwinder_options unwinding;
    struct text_options text;
    struct ltrace_options ltrace;
    struct profile_options profile;
    struct report_options reports;
    struct timeline_options timeline;
    struct core_options cores;
    struct heap_options heap;
    struct summary_options summary;
    nanoseconds summary_interval; /* 0 for none */

    /* What was given, where that matters beyond the settings above. */
    struct {
        VECTOR(const struct option_row *) rows;
        struct level follow, daemon, quiet, time, hex, fds;
        unsigned old_follow, outcomes;
        bool pids, syscalls, fds_to_trace, always_show_pid, sort_order, no_imports, format;
    } given;
};

/* Prints any warnings. Free the options whether or not this succeeds. */
struct error *options_parse(struct options *options, int argc, char **argv) MUST_CHECK;
void options_free(struct options *options);

void options_print_overview(FILE *out);
void options_print_help(const struct options *options, FILE *out);

static inline bool options_trace_libraries(const struct options *options)
{
    return options->rules.count > 0;
}

/* Whether the log goes anywhere but to standard error. */
static inline bool options_redirect(const struct options *options)
{
    return options->output_path || options->output_command || options->to_standard_output;
}

#endif
