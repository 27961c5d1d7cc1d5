/* What an address of a snapshot belongs to. */
#ifndef INSPECT_MEMORY_PLACES_H
#define INSPECT_MEMORY_PLACES_H

#include "base/map.h"
#include "inspect/memory/blocks.h"

enum place_kind {
    PLACE_UNMAPPED,
    PLACE_GLOBAL, /* in the executable or a library */
    PLACE_HEAP_BLOCK,
    PLACE_STACK,
    PLACE_THREAD_LOCAL,
    PLACE_REGISTER,
    PLACE_MAPPING, /* of which nothing more is known */
};

/* What it points to lasts as long as the places do. */
struct place {
    enum place_kind kind;
    bool is_stale; /* in a freed block, or below a stack pointer */
    remote_addr address;
    struct extent owner; /* its variable, block or frame; or else its mapping */
    const struct mapping *mapping;
    union {
        struct object_place global;
        struct {
            const struct snapshot_thread *thread;
            const struct stack_frame *frame; /* NULL if it is in none that is known */
            size_t frame_number;
            const char *register_name;
        };
    };
};

struct places {
    struct snapshot *snapshot;
    struct objects *objects;
    struct blocks *blocks;
    struct unwinder *unwinder;
    struct map stacks; /* by the index of a thread */
};

/* One that suits them. It may serve several snapshots, and the caller frees it. */
struct unwinder *places_new_unwinder(void);

struct places places_open(struct snapshot *snapshot, struct unwinder *unwinder);
void places_close(struct places *places);

struct place places_find(struct places *places, remote_addr address);

#endif
