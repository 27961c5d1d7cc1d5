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
    bool never_returns;
};

struct call_stack {
    VECTOR(struct frame *) frames; /* oldest first */
    struct map active;             /* how many frames each function has, by its name */
    struct probed *runner;         /* the thread that last ran on it */
    remote_addr goroutine;         /* 0 for a thread's own */
    remote_addr bottom, top;       /* where nothing but this stack can be, once is_located */
    bool is_located;
};

/* The stack that the thread is on. Go moves a goroutine's as it grows, and this follows it. */
struct call_stack *frames_of(struct probed *probed, const struct registers *registers, bool in_go);

/* Takes over the frame, and reports that its call has begun. */
void frames_push(struct call_stack *stack, struct frame *frame);

/* Reports that the call has ended, and frees its frame. */
void frames_end(struct call_stack *stack, size_t index, enum call_state state);

/* Ends the newest calls as unwound, for as long as it is certain that a jump has left them. */
void frames_end_abandoned(struct call_stack *stack, struct call_frame current);

/* Of a call that is made with this stack pointer. */
unsigned frames_depth_at(const struct call_stack *stack, remote_addr stack_pointer);

/* Frees a goroutine's stack if it is empty. */
void frames_tidy(struct call_stack *stack);

/* Ends every call that the thread has run last. */
void frames_end_all(struct probed *probed, enum call_state state);

#endif
