/* The calls that are in progress on one stack: a thread's, or a goroutine's. */
#ifndef PROBE_FRAMES_H
#define PROBE_FRAMES_H

#include "probe/space.h"

struct probed;

struct frame {
    struct call call;
    struct call_frame where;
    struct target target;
    remote_addr function; /* its entry; for a stub, 0 until the call has reached the function */
    size_t handlers;      /* how many signal handlers it is inside */
    bool never_returns;
    bool is_suspended; /* an older call has returned meanwhile, so it is a coroutine's */
    bool is_rewound;   /* its entry may be reported again */
};

struct call_stack {
    VECTOR(struct frame *) frames; /* oldest first */
    struct frame *spare;           /* that of the latest call to end, for the next */
    struct map active;             /* how many frames each function has, by its name */
    VECTOR(remote_addr) handlers;  /* the stack pointers that those in progress began with */
    struct probed *runner;         /* the thread that last ran on it */
    remote_addr goroutine;         /* 0 for a thread's own */
    remote_addr bottom, top;       /* where nothing but this stack can be, once is_located */
    bool is_located;
};

/* The stack that the thread is on. Go moves a goroutine's as it grows, and this follows it. */
struct call_stack *frames_of(struct probed *probed, const struct registers *registers, bool in_go);

/* The caller fills it in. */
struct frame *frames_new(struct call_stack *stack);

/* Takes over the frame, and reports that its call has begun. */
void frames_push(struct call_stack *stack, struct frame *frame);

/* Reports that the call has ended, and frees its frame. */
void frames_end(struct call_stack *stack, size_t index, enum call_state state);

/* Moves a call to the top of another stack. */
void frames_move(struct call_stack *from, size_t index, struct call_stack *to);

/* Of a call that is made with this stack pointer. */
unsigned frames_depth_at(const struct call_stack *stack, remote_addr stack_pointer);

/* Frees a goroutine's stack if it is empty. */
void frames_tidy(struct call_stack *stack);

/* Ends every call that the thread has run last. */
void frames_end_all(struct probed *probed, enum call_state state);

/* unwound.c */

/* Ends as unwound the calls that a jump has certainly left, given the one that is made now. */
void frames_end_abandoned(struct call_stack *stack, struct call_frame current);

/* The same among those that are newer than one that has returned. */
void frames_end_newer(struct call_stack *stack, size_t index);

/* The same for a jump that is about to change the stack pointer. */
void frames_end_jumped(struct call_stack *stack, remote_addr from, remote_addr to);

/* A handler may run on any stack, so the calls that it has interrupted are taken to go on. */
void frames_enter_handler(struct call_stack *stack, remote_addr stack_pointer);

/* Forgets the handlers that began below the stack pointer. */
void frames_leave_handlers(struct call_stack *stack, remote_addr stack_pointer);

/* The runner must be stopped. */
bool frames_stack_holds(struct call_stack *stack, remote_addr address);

#endif
