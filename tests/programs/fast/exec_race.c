/* A thread execs just as the tracer has the leader run syscalls, to give it the agent or a detour.
 * The new program must get none of those. In the later half a third thread has to die too, and the
 * exec waits for the tracer to let it. */
#include "../../torture/sys.h"

enum { GENERATIONS = 200, ARGUMENTS = 3000 };

static _Atomic int calls;
static int generation;

static void *idle(void *argument)
{
    pause();
    return argument;
}

static void *replace(void *program)
{
    static char *arguments[ARGUMENTS + 1], next[16];

    /* Copying these takes time, after the call's entry and before the other threads die. */
    for (int i = 0; i < ARGUMENTS; i++)
        arguments[i] = i ? next : program;
    snprintf(next, sizeof next, "%d", generation + 1);
    while (calls < generation % 30)
        continue;
    execv(program, arguments);
    fail(__FILE__, __LINE__, "execv");
}

int main(int argc, char **argv)
{
    generation = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    if (generation == GENERATIONS)
        return expect(generation);
    if (generation > GENERATIONS / 2)
        start_thread(idle, NULL);
    start_thread(replace, argv[0]);
    for (;; calls++) {
        getppid(), getpid(), getuid(), getgid(), geteuid(), getegid(), getpgrp();
        CHECK(read(-1, NULL, 0) < 0 && write(-1, NULL, 0) < 0);
    }
}
