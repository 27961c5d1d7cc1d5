/* A private file that takes its name only once it is complete. */
#ifndef INSPECT_CORE_DRAFT_H
#define INSPECT_CORE_DRAFT_H

#include "base/error.h"

struct draft {
    char *path;
    int directory, fd;
    char *temporary; /* its name meanwhile; NULL where the file system needs none */
};

/* Discard it whether or not this succeeds. */
struct error *draft_open(struct draft *draft, const char *path) MUST_CHECK;

/* The same, given a handle on the directory that the path had earlier. */
struct error *draft_open_in(struct draft *draft, int directory, const char *path) MUST_CHECK;

/* Replaces any file of that name. */
struct error *draft_publish(struct draft *draft) MUST_CHECK;

/* Leaves nothing behind, unless it has been published. */
void draft_discard(struct draft *draft);

#define auto_draft __attribute__((cleanup(draft_discard)))

#endif
