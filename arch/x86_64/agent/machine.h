/* What the agent needs of the CPU. */
#ifndef ARCH_X86_64_AGENT_MACHINE_H
#define ARCH_X86_64_AGENT_MACHINE_H

#include "arch/x86_64/agent/frame.h"

#include <stdbool.h>

enum { SYSCALL_INSTRUCTION_LENGTH = 2 };

/* The entrance calls this. It must end with one of the machine_leave functions. */
void agent_main(struct agent_frame *frame);

/* Has the tracer take the thread out. It returns only if there is no tracer. */
void machine_stop(void);

static inline uint64_t machine_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline bool machine_is_at_hook(const struct agent_frame *frame)
{
    return (uint8_t)frame->words[FRAME_STAGE] == STAGE_HOOK;
}

/* Each visit to the agent begins unmarked. */
static inline void machine_mark(struct agent_frame *frame)
{
    ((volatile uint8_t *)&frame->words[FRAME_STAGE])[1] = STAGE_MARK >> 8;
}

static inline uint64_t machine_stack_pointer(const struct agent_frame *frame)
{
    return frame->words[FRAME_RSP];
}

static inline uint64_t machine_frame_pointer(const struct agent_frame *frame)
{
    return frame->words[FRAME_RBP];
}

/* The agent's own. */
static inline int64_t machine_syscall(uint64_t number, const uint64_t arguments[6])
{
    register uint64_t r10 __asm__("r10") = arguments[3], r8 __asm__("r8") = arguments[4],
                          r9 __asm__("r9") = arguments[5];

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(r10), "r"(r8),
                       "r"(r9)
                     : "rcx", "r11", "memory");
    return (int64_t)number;
}

/* The program's syscall. */

static inline uint64_t machine_syscall_number(const struct agent_frame *frame)
{
    return frame->words[FRAME_NUMBER];
}

static inline uint64_t machine_syscall_end(const struct agent_frame *frame)
{
    return frame->words[FRAME_ORIGIN];
}

static inline void machine_syscall_arguments(const struct agent_frame *frame, uint64_t arguments[6])
{
    arguments[0] = frame->words[FRAME_RDI];
    arguments[1] = frame->words[FRAME_RSI];
    arguments[2] = frame->words[FRAME_RDX];
    arguments[3] = frame->words[FRAME_R10];
    arguments[4] = frame->words[FRAME_R8];
    arguments[5] = frame->words[FRAME_R9];
}

/* It has labels, so it can be used once. It is inline because a return that straddles a syscall is
 * mispredicted. */
__attribute__((always_inline)) static inline int64_t machine_make_syscall(struct agent_frame *frame)
{
    uint64_t *words = frame->words, result = words[FRAME_NUMBER];
    register uint64_t r10 __asm__("r10") = words[FRAME_R10], r8 __asm__("r8") = words[FRAME_R8],
                          r9 __asm__("r9") = words[FRAME_R9];

    __asm__ volatile(
        ".globl agent_syscall, agent_syscall_end, agent_result_saved\n"
        "agent_syscall: syscall\n"
        "agent_syscall_end: mov %%rax, %[saved]\n"
        "movb %[returned], %[stage]\n"
        "agent_result_saved:"
        : "+a"(result), [saved] "=m"(words[FRAME_RAX]), [stage] "+m"(words[FRAME_STAGE])
        : "D"(words[FRAME_RDI]), "S"(words[FRAME_RSI]), "d"(words[FRAME_RDX]), "r"(r10), "r"(r8),
          "r"(r9), [returned] "i"(STAGE_RETURNED)
        : "rcx", "r11", "memory");
    return (int64_t)result;
}

/* Unless the call was made, the thread goes to the program's own instruction. */
static inline void machine_leave_syscall(struct agent_frame *frame, bool was_made)
{
    uint64_t *words = frame->words;

    words[FRAME_RCX] = words[FRAME_ORIGIN];
    words[FRAME_R11] = words[FRAME_FLAGS];
    words[FRAME_RESUME] = words[FRAME_ORIGIN] - (was_made ? 0 : SYSCALL_INSTRUCTION_LENGTH);
}

/* A hook, at the entry of a function or where one returns to. */

static inline uint32_t machine_hook_key(const struct agent_frame *frame)
{
    return ((const volatile uint32_t *)&frame->words[FRAME_STAGE])[1];
}

static inline uint64_t machine_stack_word(const struct agent_frame *frame, int64_t offset)
{
    return *(const volatile uint64_t *)(uintptr_t)(frame->words[FRAME_RSP] + (uint64_t)offset);
}

static inline uint64_t machine_return_address(const struct agent_frame *frame)
{
    return machine_stack_word(frame, 0);
}

/* After a return: the stack pointer that the function began with. */
static inline uint64_t machine_former_stack_pointer(const struct agent_frame *frame)
{
    return frame->words[FRAME_RSP] - sizeof(uint64_t);
}

static inline void machine_function_arguments(const struct agent_frame *frame,
                                              uint64_t arguments[6])
{
    machine_syscall_arguments(frame, arguments);
    arguments[3] = machine_stack_word(frame, HOOK_SAVED_RCX);
}

static inline uint64_t machine_function_result(const struct agent_frame *frame)
{
    return frame->words[FRAME_RAX];
}

/* The agent is compiled to leave these registers alone. */
static inline void machine_floats(uint64_t registers[8])
{
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
                     "movq %%xmm\\n, 8 * \\n(%1)\n"
                     ".endr"
                     : "=m"(*(uint64_t(*)[8])registers)
                     : "r"(registers));
}

static inline uint64_t machine_thread_pointer(void)
{
    uint64_t base;

    __asm__ volatile("rdfsbase %0" : "=r"(base));
    return base;
}

/* Unless the hit was accepted, the thread goes to a breakpoint. */
static inline void machine_leave_hook(struct agent_frame *frame, bool was_accepted)
{
    uint64_t *words = frame->words;

    words[FRAME_RCX] = machine_stack_word(frame, HOOK_SAVED_RCX);
    words[FRAME_R11] = machine_stack_word(frame, HOOK_SAVED_R11);
    words[FRAME_RESUME] = words[FRAME_ORIGIN] + (was_accepted ? HOOK_ACCEPTED : HOOK_DECLINED);
}

#endif
