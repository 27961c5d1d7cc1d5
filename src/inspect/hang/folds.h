/* Threads that have the same thing to say for themselves, gathered so that it is said once. */
#ifndef INSPECT_HANG_FOLDS_H
#define INSPECT_HANG_FOLDS_H

#include "inspect/hang/survey.h"

struct fold {
    char *key;
    thread_list threads;
};

/* In the order of their first threads. */
typedef VECTOR(struct fold *) fold_list;

typedef void fold_key(struct buffer *out, const struct survey *survey,
                      const struct surveyed_thread *thread);

fold_list folds_gather(const struct survey *survey, const thread_list *threads, fold_key *key);
void folds_free(fold_list *folds);

#endif
