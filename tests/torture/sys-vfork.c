/* vfork storm: the child runs on the parent's stack and thread-local storage,
 * overwrites what lies below the stack pointer, then exits or execs. */
#include "sys.h"

enum { ROUNDS = 60, EACH = 5 };

static volatile int child_ran;

__attribute__((noinline)) static void scribble_on_stack(void)
{
    volatile char junk[8192];
    for (size_t i = 0; i < sizeof junk; i++)
        junk[i] = 0x5a;
}

static void one_round(int with_exec)
{
    child_ran = 0;
    pid_t pid = vfork();
    if (pid == 0) {
        markers(EACH);
        scribble_on_stack();
        child_ran = 1;
        if (with_exec)
            execl(SELF, "sys-vfork", "child", (char *)NULL);
        _exit(3);
    }
    CHECK(pid > 0 && child_ran);
    markers(EACH);
    wait_exit(pid, with_exec ? 4 : 3);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        markers(EACH);
        return 4;
    }
    for (int i = 0; i < ROUNDS; i++)
        one_round(i % 2);
    return expect(ROUNDS * 2 * EACH + ROUNDS / 2 * EACH);
}
