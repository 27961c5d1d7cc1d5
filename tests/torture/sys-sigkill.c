/* SIGKILL of children that are newborn, busy, blocked or in exec. Any ptrace
 * request can fail with ESRCH, and calls already made must not die in a buffer. */
#include "sys.h"

enum { BUSY, BLOCKED, EXECING, STATES };
enum { ROUNDS = 60, EACH = 20 };

static void victim(int state, int ready)
{
    markers(EACH);
    CHECK(write(ready, "", 1) == 1);
    if (state == EXECING)
        execl(SELF, "sys-sigkill", "victim", (char *)NULL);
    while (state == BUSY)
        getuid();
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    int ready[2];
    char byte;

    while (argc > 1)
        pause();
    CHECK(pipe(ready) == 0);
    for (int round = 0; round < ROUNDS; round++) {
        pid_t pid = fork_child();
        while (pid == 0)
            pause();
        CHECK(kill(pid, SIGKILL) == 0);
        wait_killed(pid, SIGKILL);

        pid = fork_child();
        if (pid == 0)
            victim(round % STATES, ready[1]);
        CHECK(read(ready[0], &byte, 1) == 1);
        for (int i = 0; i < round / STATES; i++)
            getuid(); /* vary the moment of death */
        CHECK(kill(pid, SIGKILL) == 0);
        wait_killed(pid, SIGKILL);
    }
    return expect(ROUNDS * EACH);
}
