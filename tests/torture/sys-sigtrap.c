/* The program's own SIGTRAPs: raised, and from int3 on both sides of a syscall
 * instruction. Each must reach the handler with its true cause and address. */
#include "sys.h"
#include <ucontext.h>

enum { ROUNDS = 50 };

static volatile sig_atomic_t raised, breakpoints;

static void on_trap(int sig, siginfo_t *info, void *context)
{
    const unsigned char *rip = (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];

    markers(1);
    if (info->si_code == SI_TKILL) {
        raised++;
    } else {
        CHECK(info->si_code == SI_KERNEL && rip[-1] == 0xcc);
        breakpoints++;
    }
}

int main(void)
{
    on_signal(SIGTRAP, on_trap, 0);
    for (int i = 1; i <= ROUNDS; i++) {
        long result = SYS_getppid;
        __asm__ volatile("int3; syscall; int3" : "+a"(result) : : "rcx", "r11", "memory");
        CHECK(result >= 0 && breakpoints == 2 * i);
        CHECK(raise(SIGTRAP) == 0 && raised == i);
    }
    return expect(4 * ROUNDS);
}
