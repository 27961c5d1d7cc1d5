/* The processes that a profile covers. */
#ifndef SAMPLE_FAMILY_H
#define SAMPLE_FAMILY_H

#include "proc/files.h"

struct family {
    pid_list members;
    size_t left_out; /* descendants that we may not look into */
};

/* These processes and their descendants, each once. trace's own are never among them. */
struct family family_of(const pid_list *pids);

static inline void family_free(struct family *family)
{
    vector_free(&family->members);
}

#define auto_family __attribute__((cleanup(family_free)))

#endif
