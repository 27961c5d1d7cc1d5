/* The tracer's view of the agent's code, and of a thread that may be in it. */
#ifndef ARCH_X86_64_AGENT_H
#define ARCH_X86_64_AGENT_H

#include "arch/arch.h"
#include "arch/x86_64/agent/frame.h"

/* It begins with a struct agent_header. */
extern const struct agent_header agent_image;
extern const uint32_t agent_image_size;

/* What this machine lacks for the agent, or NULL. */
const char *agent_obstacle(void);

/* The clock that the agent reads. */
uint64_t agent_ticks(void);

/* Whether the thread runs 64-bit code. */
bool agent_suits(const struct registers *registers);

/* Whether the thread is set up in a way that the agent would break. status is its file in /proc. */
bool agent_disturbs(const char *status);

/* agent and lifeline are in the program. */
void agent_prepare_frame(struct agent_frame *frame, remote_addr agent, remote_addr lifeline);

/* Lets the thread's trampolines lead into the agent. Fails if it needs its registers as they are.
 */
bool agent_bind(struct registers *registers, remote_addr frame) MUST_CHECK;
void agent_unbind(struct registers *registers, remote_addr frame);

/* Whether the kernel has turned back the syscall of a bound thread, which is outside the agent. */
bool agent_was_dispatched(const struct registers *registers);

/* Sends a bound thread, which stands at a syscall instruction, to make the call in the agent. */
void agent_send_in(struct registers *registers, struct agent_frame *frame, remote_addr agent);

/* How far a thread had come in the agent. */
struct agent_visit {
    enum { VISIT_BEFORE_SYSCALL, VISIT_AFTER_SYSCALL, VISIT_HOOK } stage;
    bool is_marked;
    bool is_in_kernel; /* so no signal that it gets is the agent's doing */
};

/* Gives a thread that is in the agent the registers that it would have outside: at the program's
 * own syscall instruction, or leaving the kernel just after that, or in the trampoline of a hook,
 * about to enter the agent. */
struct agent_visit agent_take_out(struct registers *registers, const struct agent_frame *frame,
                                  remote_addr agent);

/* As a thread has them when a function has returned. */
void agent_registers_at_return(struct registers *registers, remote_addr stack_pointer,
                               uint64_t result);

#endif
