/* How the report names threads and puts their waits. Whatever came from a program is escaped. */
#ifndef INSPECT_HANG_PHRASES_H
#define INSPECT_HANG_PHRASES_H

#include "inspect/hang/survey.h"

/* "billing". The first thread of a lone process is "main", if it has others. */
void phrase_add_thread_name(struct buffer *out, const struct survey *survey,
                            const struct surveyed_thread *thread);

/* The same, with its tid if another thread has that name. */
void phrase_add_thread(struct buffer *out, const struct survey *survey,
                       const struct surveyed_thread *thread);

/* "wants accounts_lock, held by billing", "stopped by a signal". */
void phrase_add_state(struct buffer *out, const struct survey *survey,
                      const struct surveyed_thread *thread);

/* "accounts_lock" or "mutex 0x55e01b4292a8". */
void phrase_add_object(struct buffer *out, const struct wait *wait);

/* "fd 1, a full pipe with 65.5 KB unread; other end: less 812 (fd 0)". */
void phrase_add_channel(struct buffer *out, const struct survey *survey,
                        const struct channel *channel);

/* As JSON has them. */
const char *wait_kind_name(enum wait_kind kind);
const char *lock_family_name(enum lock_family family);

#endif
