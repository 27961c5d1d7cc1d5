/* Writes a core for the user, and says how it went. */
#ifndef CLI_DUMP_H
#define CLI_DUMP_H

#include "cli/options.h"
#include "inspect/core/writer.h"

struct dump {
    struct core_writing writing;
    struct draft file;
    bool (*is_cancelled)(void);
    const char *cause; /* NULL if it was simply asked for */

    pid_t pid;
    size_t threads, partial_threads; /* the second were left asleep, and lack most registers */
    bool shows_progress;
    nanoseconds next_progress;
};

/* For the tracing thread, while the process is at rest. The file must be open. It is discarded on
 * failure, and otherwise is left to publish. */
struct error *dump_write(struct dump *dump, struct snapshot *snapshot) MUST_CHECK;

/* One line, with no newline; or a line of JSON. */
void dump_add_text(struct buffer *out, const struct dump *dump, nanoseconds pause);
void dump_add_json(struct buffer *out, const struct dump *dump, nanoseconds pause);

/* --dump FILE -p PID */
struct error *dump_run(const struct options *options) MUST_CHECK;

#endif
