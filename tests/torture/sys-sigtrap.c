/* The program's own SIGTRAPs: raised, and from breakpoints on both sides of a syscall
 * instruction. Each must reach the handler with its true cause and address. */
#include "sys.h"

enum { ROUNDS = 50 };

static volatile sig_atomic_t raised, breakpoints;

#ifdef __aarch64__
static long marker_between_breakpoints(void)
{
    register long number __asm__("x8") = SYS_getppid, result __asm__("x0");
    __asm__ volatile("brk 0; svc 0; brk 0" : "=r"(result) : "r"(number) : "memory");
    return result;
}

static void pass_breakpoint(const siginfo_t *info, void *context)
{
    CHECK(info->si_code == TRAP_BRKPT && *(uint32_t *)CONTEXT_PC(context) == 0xd4200000);
    CONTEXT_PC(context) += sizeof(uint32_t);
}
#else
static long marker_between_breakpoints(void)
{
    long result = SYS_getppid;
    __asm__ volatile("int3; syscall; int3" : "+a"(result) : : "rcx", "r11", "memory");
    return result;
}

static void pass_breakpoint(const siginfo_t *info, void *context)
{
    CHECK(info->si_code == SI_KERNEL && ((uint8_t *)CONTEXT_PC(context))[-1] == 0xcc);
}
#endif

static void on_trap(int sig, siginfo_t *info, void *context)
{
    markers(1);
    if (info->si_code == SI_TKILL) {
        raised++;
    } else {
        pass_breakpoint(info, context);
        breakpoints++;
    }
}

int main(void)
{
    on_signal(SIGTRAP, on_trap, 0);
    for (int i = 1; i <= ROUNDS; i++) {
        CHECK(marker_between_breakpoints() >= 0 && breakpoints == 2 * i);
        CHECK(raise(SIGTRAP) == 0 && raised == i);
    }
    return expect(4 * ROUNDS);
}
