/* What one process's live blocks come to, by the stack that allocated them. */
#ifndef HEAP_VERDICT_H
#define HEAP_VERDICT_H

#include "flame/graph.h"
#include "heap/reach.h"

enum fate { FATE_LOST, FATE_GROWING, FATE_STEADY, FATES };

struct heap_group {
    enum fate fate;
    struct amount amount;
    double rate; /* in bytes a second; 0 unless it kept growing */
    origin_id origin;
    bool is_mapping;
    struct root root; /* unless it is lost */
    char *root_name;  /* of a global */
    struct stack *stack;
};

struct heap_verdict {
    pid_t pid;
    char name[16];
    bool has_exited, has_older, has_gaps;
    uint32_t interval;
    nanoseconds duration;
    uint64_t allocations;
    struct amount totals[FATES];
    size_t group_counts[FATES];
    VECTOR(struct heap_group) groups; /* by fate, and the largest first */
};

/* It keeps and names no more than so many groups of each fate. The heap loses its table. */
struct heap_verdict *verdict_new(struct tracked_heap *heap, struct snapshot *snapshot,
                                 struct unwinder *unwinder, const size_t limits[FATES]);
void verdict_free(struct heap_verdict *verdict);

/* wording.c */
void verdict_add_text(struct buffer *out, const struct heap_verdict *verdict, bool is_whole);
void verdict_add_json(struct buffer *out, const struct heap_verdict *verdict);
void verdict_draw(struct flame_graph *graph, const struct heap_verdict *verdict);

#endif
