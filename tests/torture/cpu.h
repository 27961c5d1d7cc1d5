/* What the 64-bit programs need to know of their CPU. */
#ifndef CPU_H
#define CPU_H

#include <sys/syscall.h>
#include <ucontext.h>

/* raw_marker makes one marker call that touches neither libc nor thread-local storage. The
 * CONTEXT_ registers are those of a signal handler's third argument. */

#if defined __x86_64__
#define CONTEXT(context, name) (((ucontext_t *)(context))->uc_mcontext.gregs[name])
#define CONTEXT_PC(context) CONTEXT(context, REG_RIP)
#define CONTEXT_ARGUMENT(context) CONTEXT(context, REG_RDI)
#define CONTEXT_RESULT(context) CONTEXT(context, REG_RAX)
#define JUMP_TO(function) "jmp " function "@PLT"

static inline long raw_marker(void)
{
    long result = SYS_getppid;
    __asm__ volatile("syscall" : "+a"(result) : : "rcx", "r11", "memory");
    return result;
}
#elif defined __aarch64__
#define CONTEXT_PC(context) (((ucontext_t *)(context))->uc_mcontext.pc)
#define CONTEXT_ARGUMENT(context) (((ucontext_t *)(context))->uc_mcontext.regs[0])
#define CONTEXT_RESULT(context) CONTEXT_ARGUMENT(context)
#define JUMP_TO(function) "b " function

static inline long raw_marker(void)
{
    register long number __asm__("x8") = SYS_getppid, result __asm__("x0");
    __asm__ volatile("svc 0" : "=r"(result) : "r"(number) : "memory");
    return result;
}
#endif

#endif
