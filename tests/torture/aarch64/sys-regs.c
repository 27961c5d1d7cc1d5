/* A syscall changes only x0. The kernel shows a tracer something else in x7, and a restart needs
 * the first argument back, so the registers are checked across calls that ignored signals
 * interrupt. */
#include "../sys.h"
#include <sys/epoll.h>

enum { ROUNDS = 20, REGISTERS = 29, NUMBER = 8, WAIT_MS = 10 };

void call_with(const uint64_t before[REGISTERS], uint64_t after[REGISTERS]);

#define EACH(numbers, instruction) ".irp n, " numbers "\n" instruction "\n.endr\n"
#define CALLEE_SAVED "19,20,21,22,23,24,25,26,27,28,30"
#define ALL "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28"

/* clang-format off */
__asm__(".text\n"
        "call_with:\n"
        "sub sp, sp, 256\n"
        EACH("1," CALLEE_SAVED, "str x\\n, [sp, 8 * \\n]")
        "mov x30, x0\n"
        EACH(ALL, "ldr x\\n, [x30, 8 * \\n]")
        "svc 0\n"
        "ldr x30, [sp, 8]\n"
        EACH(ALL, "str x\\n, [x30, 8 * \\n]")
        EACH(CALLEE_SAVED, "ldr x\\n, [sp, 8 * \\n]")
        "add sp, sp, 256\n"
        "ret\n");
/* clang-format on */

static uint64_t checked_call(uint64_t number, const uint64_t *arguments, size_t count)
{
    static uint64_t noise;
    uint64_t before[REGISTERS], after[REGISTERS];

    for (size_t i = 0; i < REGISTERS; i++)
        before[i] = i < count ? arguments[i] : (noise = noise * 0x9e3779b97f4a7c15 + 1);
    before[NUMBER] = number;
    call_with(before, after);
    CHECK(memcmp(before + 1, after + 1, sizeof before - sizeof *before) == 0);
    return after[0];
}

int main(void)
{
    struct epoll_event event;
    const uint64_t wait[] = {epoll_create1(0), (uintptr_t)&event, 1, WAIT_MS, 0};
    uint64_t parent = getppid();

    pid_t self = getpid(), pest = fork_child();
    while (pest == 0) {
        kill(self, SIGURG);
        usleep(WAIT_MS * 1000 / 3);
    }
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(checked_call(SYS_getppid, NULL, 0) == parent);
        CHECK(checked_call(SYS_epoll_pwait, wait, sizeof wait / sizeof *wait) == 0);
    }
    CHECK(kill(pest, SIGKILL) == 0);
    wait_killed(pest, SIGKILL);
    return expect(1 + ROUNDS);
}
