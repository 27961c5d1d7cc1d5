/* The memory that the tracer shares with the agent in one address space: a control block, then a
 * lane for each thread. The program can write all of it, so the tracer keeps its own copy of what
 * it relies on, and checks the rest. */
#ifndef FAST_AGENT_PROTOCOL_H
#define FAST_AGENT_PROTOCOL_H

#include "arch/x86_64/agent/frame.h"
#include "fast/agent/capture.h"
#include "fast/agent/heap_protocol.h"

enum {
    CACHE_LINE = 64,
    LOOK_AHEAD = 16 * CACHE_LINE,
    SHARED_PAGE = 4096,

    SYSCALL_NUMBERS = 512,
    CALLER_SLOTS = 1 << 14,
    CONTROL_HEAP = 4 << 20,
    DETOURED_RANGES = 64,
    BELLS = 1 << 15,

    AGENT_STACK = 7 << 10,
    PENDING_SLOTS = 32,
    RING_SIZE = 256 << 10,
    MAX_RECORD = 64 << 10,
};

/* Something in the control block, by its distance from the start; 0 for nothing. */
typedef uint32_t control_offset;

enum treatment {
    TREATMENT_UNKNOWN, /* so the thread stops, and the tracer decides */
    TREATMENT_STOP,
    TREATMENT_PASS,
    TREATMENT_RECORD,
};

struct instructions {
    control_offset entry, exit; /* capture plans */
    uint32_t treatment;         /* written last */
};

/* A breakpoint that has been replaced by a jump. */
enum hook_kind {
    HOOK_IDLE,
    HOOK_ENTRY,
    HOOK_RETURN,
    HOOK_CAPTURING_RETURN, /* some function that returns here has a plan for its exit */
    HOOK_ALLOCATOR,
    HOOK_ALLOCATOR_RETURN,
};

struct hook {
    uint64_t address;
    uint32_t kind;
    uint32_t allocator;
};

/* What to do at a function's entry when it is called from one place. It never changes. */
struct known_caller {
    uint64_t return_address;
    control_offset hook;
    struct instructions instructions;
};

/* They cover all the code that has had a detour. */
struct detoured_ranges {
    uint64_t count;
    struct {
        uint64_t start, end;
    } ranges[DETOURED_RANGES];
};

/* One for each lane, by its number. */
union bells {
    uint8_t bytes[BELLS];
    uint64_t words[BELLS / sizeof(uint64_t)];
};

struct control {
    uint32_t lifeline; /* its first byte is the selector of syscall user dispatch */
    bool describes_fds;
    int64_t errno_offset; /* from the thread pointer; 0 if unknown */
    struct instructions syscalls[SYSCALL_NUMBERS];
    control_offset callers[CALLER_SLOTS]; /* a hash table, never full */
    struct detoured_ranges detoured;
    struct heap_control allocations;
    _Alignas(CACHE_LINE) union bells bells;
    _Alignas(SHARED_PAGE) uint8_t heap[CONTROL_HEAP];
};

static inline uint32_t caller_slot(control_offset hook, uint64_t return_address)
{
    return (uint32_t)((return_address ^ (uint64_t)hook << 32) * 0x9e3779b97f4a7c15 >> 40) %
           CALLER_SLOTS;
}

/* A library call whose return is to come. Calls that find no room here stop when they return. */
struct pending_call {
    uint64_t stack_pointer, return_address;
    control_offset exit_plan;
    uint64_t arguments[CAPTURE_ARGUMENTS];
};

/* In place of a plan: the return needs an ordinary stop. */
#define PLAN_STOP UINT32_MAX

/* One thread's part. */
struct lane {
    _Alignas(SHARED_PAGE) uint8_t stack[AGENT_STACK];
    struct agent_frame frame;

    /* The tracer sets these while the thread is stopped. */
    uint64_t control;
    uint64_t watched_signals, blocked_signals;
    bool is_shown, may_fault;

    uint32_t bell; /* to ring after each record, since the tracer may not be looking; or 0 */

    bool has_declined; /* a syscall, which the thread now makes for itself */
    uint64_t passed;   /* calls that were not to be recorded */

    struct heap_lane allocations;

    /* Where the latest record begins. If the frame is marked, it is of this visit to the agent. */
    uint64_t newest;

    /* Bytes written and read, ever. */
    _Alignas(CACHE_LINE) uint64_t head;
    _Alignas(CACHE_LINE) uint64_t tail;

    _Alignas(SHARED_PAGE) struct pending_call pending[PENDING_SLOTS];

    /* A record that begins near the end runs on into the spare room, and does not wrap. */
    _Alignas(SHARED_PAGE) uint8_t ring[RING_SIZE + MAX_RECORD];
};

static inline struct pending_call *pending_slot(struct lane *lane, uint64_t stack_pointer)
{
    return &lane->pending[stack_pointer / 16 % PENDING_SLOTS];
}

/* Returns the slot to be filled with a call's arguments and plan, or NULL. A tail call shares its
 * caller's slot, and one return cannot run two plans. */
static inline struct pending_call *pending_claim(struct lane *lane, uint64_t stack_pointer,
                                                 uint64_t return_address, control_offset plan)
{
    volatile struct pending_call *slot = pending_slot(lane, stack_pointer);
    bool is_shared = slot->stack_pointer == stack_pointer && slot->return_address == return_address;

    if (slot->exit_plan != 0 && is_shared && plan != 0)
        slot->exit_plan = PLAN_STOP;
    if (slot->exit_plan != 0 && (is_shared || slot->stack_pointer > stack_pointer))
        return NULL;
    slot->exit_plan = PLAN_STOP;
    slot->stack_pointer = stack_pointer;
    slot->return_address = return_address;
    return (struct pending_call *)slot;
}

enum record_kind {
    RECORD_SYSCALL,
    RECORD_SYSCALL_END,
    RECORD_FUNCTION,
    RECORD_FUNCTION_END,
    RECORD_ALLOCATOR,
    RECORD_ALLOCATOR_END,
};

/* Each kind begins with this, and is followed by the pieces that were captured. */
struct record {
    uint32_t size, kind;
    uint64_t ticks;
};

struct call_record {
    struct record record;
    uint64_t subject; /* a syscall's number, or a function's address */
    uint64_t return_address, stack_pointer;
    uint64_t arguments[CAPTURE_ARGUMENTS];
};

struct syscall_end_record {
    struct record record;
    uint64_t result;
};

/* A thread has come to where functions return, perhaps by a mere jump. */
struct function_end_record {
    struct record record;
    uint64_t result, address, stack_pointer;
};

/* It ends after the last caller. */
struct allocator_record {
    struct record record;
    struct allocator_call call;
};

struct allocator_end_record {
    struct record record;
    uint64_t stack_pointer; /* at the entry */
    uint64_t result;
};

#endif
