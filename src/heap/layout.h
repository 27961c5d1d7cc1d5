/* Divides a halted heap's memory for the scan: into nodes, which count only once they are reached;
 * holes, whose contents mean nothing; and the rest, which is taken to be in use. */
#ifndef HEAP_LAYOUT_H
#define HEAP_LAYOUT_H

#include "heap/heap.h"
#include "inspect/memory/blocks.h"

struct layout {
    struct snapshot *snapshot;
    struct objects *objects;
    struct blocks *chunks;

    /* Each is in order of address. A node with no origin is one of glibc's that was not followed.
     */
    VECTOR(struct block) nodes;
    VECTOR(struct extent) holes;
};

/* It takes the heap's table for its nodes. */
struct layout layout_make(struct tracked_heap *heap, struct snapshot *snapshot);
void layout_free(struct layout *layout);

/* The node that holds the address, or NULL. */
struct block *layout_node_at(const struct layout *layout, remote_addr address);

/* The first part of the extent that is in no node, nor in a hole if those count; or an empty one.
 */
struct extent layout_next_gap(const struct layout *layout, struct extent within, bool skips_holes);

/* The part of its stack that a thread is using. Empty if it is on some other, such as a block. */
struct extent layout_used_stack(const struct layout *layout, const struct halted_thread *thread);

#endif
