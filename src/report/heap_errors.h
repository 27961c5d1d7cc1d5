/* Words the errors that --heap-check finds. docs/heap-check.md has the JSON. */
#ifndef REPORT_HEAP_ERRORS_H
#define REPORT_HEAP_ERRORS_H

#include "base/buffer.h"
#include "base/map.h"
#include "event/heap_error.h"

/* Ready when the rest is zeroed. */
struct heap_errors {
    bool json;
    bool verbose; /* whole stacks */
    struct map seen;
    uint64_t counts[HEAP_ERROR_KINDS], repeats;
};

/* Appends the error's lines; or only counts it, if it repeats an earlier one. */
void heap_errors_add(struct heap_errors *errors, const struct heap_error *error,
                     struct buffer *out);

static inline bool heap_errors_were_found(const struct heap_errors *errors)
{
    return errors->seen.count > 0;
}

/* Appends the last line. */
void heap_errors_add_summary(const struct heap_errors *errors, const struct heap_coverage *coverage,
                             struct buffer *out);

void heap_errors_free(struct heap_errors *errors);

#endif
