/* Wires the options to streams and sinks, and hands each event to all of them. */
#ifndef CLI_OUTPUTS_H
#define CLI_OUTPUTS_H

#include "cli/options.h"

struct outputs {
    const struct options *options;
    struct stream_set streams;
    struct logs logs;
    pid_t reader;                        /* the command that the log is piped to, or 0 */
    struct sink *log, *summary, *period; /* each may be NULL */
    struct reports *reports;             /* NULL if there are none */
    struct unwinder *unwinder;           /* NULL unless something shows stacks */
    struct engine *engine;               /* for reports, while it runs */
    struct decode_pool subject_pool;
    bool found_faults; /* in the program, so trace fails even if that has succeeded */
    bool is_terminal;
    unsigned quiet;
    struct map abis; /* by tid, for threads whose last call was not native */

    /* While the user has us suspended, a log that could block or spoil the screen is muted. */
    bool may_mute, muted;
    uint64_t missed;
};

/* Close the outputs whether or not this succeeds. */
struct error *outputs_open(struct outputs *outputs, const struct options *options) MUST_CHECK;

/* The same with no sinks, for a caller that writes to logs.shared itself. */
struct error *outputs_open_file(struct outputs *outputs, const struct options *options) MUST_CHECK;
void outputs_handle(struct outputs *outputs, const struct event *event);

/* Whether a syscall that is beginning is about the files that the user named. */
bool outputs_match_subjects(struct outputs *outputs, const struct thread *thread,
                            const struct call *call);

/* Returns when to call it again, or 0. */
nanoseconds outputs_keep_time(struct outputs *outputs);

/* A message, in order with the log. */
void outputs_notice(struct outputs *outputs, const char *text);

/* The same for a whole line, as it is. */
void outputs_write_aside(struct outputs *outputs, const char *line);

/* One whose warnings are such messages. */
struct unwinder *outputs_new_unwinder(struct outputs *outputs, struct unwinder_options options);
void outputs_set_suspended(struct outputs *outputs, bool suspended);

/* Writes the summary of the period that has ended, and begins the next. */
void outputs_end_period(struct outputs *outputs);

/* Writes the summary and all that is buffered. */
struct error *outputs_close(struct outputs *outputs) MUST_CHECK;

#endif
