/* A thread's registers and the top of its stack, copied in microseconds. Unwinding can take a tenth
 * of a second when it meets a new file, so it is put off until the stack is known to be wanted. */
#ifndef STACK_GLIMPSE_H
#define STACK_GLIMPSE_H

#include "stack/unwinder.h"

/* NULL unless the thread is ptrace-stopped, and this is the tracing thread. For free. */
struct glimpse *glimpse_take(pid_t tid);

/* From what a program saved of its own stack, from the stack pointer up. Any of its threads will
 * do.
 */
struct glimpse *glimpse_of_copy(pid_t tid, const struct innermost_frame *frame, const void *bytes,
                                size_t size);

/* Of a thread that is in this syscall, without stopping it. Only two registers are known, so the
 * stack may end early. */
struct glimpse *glimpse_in_call(pid_t tid, const struct call *call);

/* Whether the thread stood at this syscall. */
bool glimpse_is_at(const struct glimpse *glimpse, const struct call *call);

/* The thread may have run on, but must not have execed. NULL if it has ended. */
struct stack *glimpse_unwind(const struct glimpse *glimpse, struct unwinder *unwinder);

/* The same with the process's mappings at hand. */
struct stack *glimpse_unwind_in(const struct glimpse *glimpse, struct unwinder *unwinder,
                                const struct maps *maps);

#endif
