/* --context: a thread's last calls, ready to be written. */
#ifndef REPORT_SLOW_HISTORY_H
#define REPORT_SLOW_HISTORY_H

#include "model/model.h"

struct history *history_new(size_t length, bool json);

/* Accepts NULL. */
void history_free(struct history *history);

/* Drafts the next entry from a decoded call that has returned. If that only resumes the call of the
 * draft, as restart_syscall does, the draft keeps its name and arguments. */
void history_draft(struct history *history, const struct model_call *call, bool resumes);
void history_commit(struct history *history, nanoseconds began, nanoseconds ended);

/* Oldest first: as lines, or as the member "context". */
void history_write(const struct history *history, struct buffer *out);

#endif
