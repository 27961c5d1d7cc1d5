/* The call stacks of threads: stopped, sampled or in a core file. What is learnt about a file
 * serves every process. */
#ifndef STACK_UNWINDER_H
#define STACK_UNWINDER_H

#include "arch/unwind.h"
#include "event/event.h"
#include "event/stack.h"
#include "stack/process_view.h"

enum { DEFAULT_FRAME_LIMIT = 256 };

struct recipe;

struct unwinder_options {
    size_t frame_limit; /* 0 for the default */
    bool sources;       /* whether to find each frame's file and line */
    bool inlines;       /* whether inlined functions get frames, where there is DWARF */
    bool bare_names;    /* whether C++ functions go without their parameters */
    bool names_only;    /* of the innermost place: no caller is sought */

    /* Where nothing else leads on, as in the code that V8 generates into its own file. A caller
     * that keeps no frame pointer is then passed over. */
    bool tries_frame_pointers;

    /* Called at most once for each damaged file. The message holds the program's own text. */
    void (*warn)(void *context, const char *message);

    /* Called for each frame that a call returns to. Its recipe may be NULL, and so may this. */
    void (*visit)(void *context, remote_addr pc, const struct recipe *recipe);
    void *context;
};

struct unwinder *unwinder_new(const struct unwinder_options *options);
void unwinder_free(struct unwinder *unwinder);

/* The thread is ptrace-stopped, and this is the tracing thread. entry: if not 0, the thread is
 * about to run the instruction at this address (a function's first, or a PLT stub's jump), whatever
 * its program counter says, since it has just hit a breakpoint there.
 *
 * The stack is never NULL, and holds its own strings. It has no frames if the thread is gone. */
struct stack *unwinder_capture(struct unwinder *unwinder, const struct thread *thread,
                               remote_addr entry);

/* The same from given registers, of which some may be unknown. Any thread may call this. */
struct stack *unwinder_walk(struct unwinder *unwinder, const struct process_view *view,
                            const struct innermost_frame *frame);

/* The process has execed, exited or been detached. */
void unwinder_forget(struct unwinder *unwinder, pid_t pid);

#endif
