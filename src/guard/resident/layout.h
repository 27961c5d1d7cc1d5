/* The resident allocator's memory, which the tracer sets up and reads.
 *
 * The pool is a row of slots. A slot is 2^order pages and then a guard page, and its block ends as
 * close to the guard as its alignment allows. Only the pages of live blocks can be touched. */
#ifndef GUARD_RESIDENT_LAYOUT_H
#define GUARD_RESIDENT_LAYOUT_H

#include "arch/x86_64/guard/entrance.h"

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    POOL_PAGE = 4096,
    MAX_POOL_PAGES = 1 << 19,
    MAX_SLOTS = 1 << 15,
    ORDERS = 17,
    CONTEXTS = 1024,
    MAX_HOOKS = 96,
    MAX_FOREIGN_RANGES = 128,
    STRIPES = 1 << STRIPE_BITS,

    /* What cannot be guarded, after a block and just before it, is filled with this. */
    CANARY = 0xf5,
    CANARY_BEFORE = 64,

    /* It does nothing by default, and a handler must expect it at any time. So a request that no
     * tracer intercepts does no harm. */
    REQUEST_SIGNAL = SIGWINCH,
};

/* What a hooked function does, and with which arguments. */
enum purpose {
    PURPOSE_MALLOC,
    PURPOSE_CALLOC,
    PURPOSE_MEMALIGN,
    PURPOSE_POSIX_MEMALIGN,
    PURPOSE_VALLOC,
    PURPOSE_PVALLOC,
    PURPOSE_ALIGNED_NEW,
    PURPOSE_MALLOCX,
    PURPOSE_REALLOC,
    PURPOSE_RALLOCX,
    PURPOSE_FREE,
    PURPOSE_USABLE_SIZE,
    PURPOSE_FILL,  /* a buffer, as read does */
    PURPOSE_DRAIN, /* as write does */
    PURPOSE_PRCTL,
    PURPOSE_SYSCALL,
    PURPOSE_EXECVE,
};

/* Such a function is only watched, and the check can do without it. */
static inline bool is_of_syscall(enum purpose purpose)
{
    return purpose >= PURPOSE_FILL;
}

struct range {
    uint64_t start, size;
};

static inline bool range_holds(struct range range, uint64_t address)
{
    return address - range.start < range.size;
}

struct resident_hook {
    uint64_t entrance;
    uint64_t original; /* which does what the function did */
    struct range function;
    enum purpose purpose;
};

/* Threads count apart, or they would fight over a cache line at every call. */
struct stripe {
    _Alignas(STRIPE_SIZE) uint64_t countdown; /* bytes until a call is looked at */
    uint64_t passed, guarded;                 /* allocations */
};

enum guard_state {
    GUARD_ON,
    GUARD_UNWANTED, /* the tracer has left */
    GUARD_OFF,      /* the pool is open, and the resident makes no more syscalls */
};

struct control {
    struct stripe stripes[STRIPES];
    struct range watched; /* blocks outside it go straight to the original */
    struct range pool, main_stack;
    uint64_t sample; /* mean bytes from one guarded block to the next; 0 for all */
    uint64_t original_malloc, original_mallocx;
    uint32_t slot_limit, hook_count, foreign_count;
    bool realloc_to_nothing_frees;
    struct resident_hook hooks[MAX_HOOKS];
    struct range foreign[MAX_FOREIGN_RANGES]; /* the loaded files */

    uint32_t state; /* enum guard_state */
    uint32_t slot_count, used_pages, live_count;
    uint32_t acquittals;
    bool has_woken;  /* the original allocator */
    bool has_passed; /* an allocation to it */
    bool was_full;
    bool has_forked, has_open_guards; /* as the tracer knows */
    uint64_t last_contact;            /* with the tracer, in ticks */
};

_Static_assert(offsetof(struct control, watched) == CONTROL_WATCHED_START &&
                   offsetof(struct stripe, passed) == STRIPE_PASSED &&
                   offsetof(struct resident_hook, original) == HOOK_ORIGINAL,
               "as the entrances have them");

enum slot_state { SLOT_UNUSED, SLOT_LIVE, SLOT_FREED };

struct slot {
    struct range block;
    uint64_t guard;   /* the address of that page */
    uint16_t context; /* that it is counted for, or 0 */
    uint8_t order;
    uint8_t state; /* enum slot_state */
    bool is_pinned;
    bool has_overflown; /* and that has been reported */
};

static inline uint64_t page_start(uint64_t address)
{
    return address & -(uint64_t)POOL_PAGE;
}

/* Those that can be touched while the block lives. */
static inline struct range slot_open_pages(const struct slot *slot)
{
    uint64_t start = page_start(slot->block.start);

    return (struct range){start, slot->guard - start};
}

enum { CANARIES = 2 };

static inline struct range slot_canary(const struct slot *slot, unsigned which)
{
    uint64_t start = slot->block.start, end = start + slot->block.size;
    uint64_t before = start % POOL_PAGE < CANARY_BEFORE ? start % POOL_PAGE : CANARY_BEFORE;

    return which == 0 ? (struct range){end, slot->guard - end}
                      : (struct range){start - before, before};
}

/* A call of a hooked function. */
struct visit {
    uint64_t function, stack_pointer;
    uint64_t kept[KEPT_REGISTERS];
};

/* The same with the top of its stack, which is unwound only if there is an error to report. */
struct stack_copy {
    struct visit visit;
    uint32_t size;
    int32_t tid;
    uint8_t bytes[POOL_PAGE - sizeof(struct visit) - 2 * sizeof(uint32_t)];
};

struct history {
    struct stack_copy allocated, freed;
};

/* A slot's index plus one; 0 for none. */
typedef uint16_t slot_number;

/* The freed slots of one order, oldest first. */
struct quarantine {
    uint32_t head, tail;
    slot_number cells[MAX_SLOTS];
};

struct resident {
    struct control control;
    struct quarantine quarantines[ORDERS];
    slot_number page_owners[MAX_POOL_PAGES];
    uint8_t kept_by_context[CONTEXTS + 1]; /* live blocks, of those given when room was short */
    struct slot slots[MAX_SLOTS];
    _Alignas(POOL_PAGE) struct history histories[]; /* one for each slot */
};

enum request_kind {
    REQUEST_CONTACT,
    REQUEST_BAD_FREE, /* of an address in the pool */
    REQUEST_JUDGE,    /* a free of an address that may not be of the heap at all */
    REQUEST_DAMAGE,   /* a canary has changed */
    REQUEST_BAD_READ, /* that a syscall is about to make */
    REQUEST_BAD_WRITE,
    REQUEST_SANDBOX, /* the program is entering one */
};

struct request {
    enum request_kind kind;
    uint64_t address;
    uint64_t thread_block;
    struct visit visit;
};

enum { REQUEST_ARGUMENT = 4 };

enum answer { ANSWER_NONE, ANSWER_GO_ON, ANSWER_INVALID };

#endif
