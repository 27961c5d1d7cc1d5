/* The questions that can be asked of a snapshot's memory, and their answers as text or JSON. */
#ifndef INSPECT_MEMORY_QUESTIONS_H
#define INSPECT_MEMORY_QUESTIONS_H

#include "inspect/memory/referrers.h"

struct answering {
    struct places places;
    bool json; /* each answer is then a line */
    size_t string_limit;
    struct buffer *out;
};

/* evaluate.c */
struct error *answering_evaluate(struct answering *answering, const char *expression,
                                 remote_addr *address) MUST_CHECK;

/* Why an address cannot be read. */
const char *snapshot_explain_gap(struct snapshot *snapshot, remote_addr address);
struct error *snapshot_gap_error(struct snapshot *snapshot, remote_addr address) MUST_CHECK;

/* peek.c: fails if not even the first word can be read. */
struct error *answer_peek(struct answering *answering, remote_addr address) MUST_CHECK;

/* refs.c */
struct error *answer_refs(struct answering *answering,
                          const struct referrer_query *query) MUST_CHECK;

#endif
