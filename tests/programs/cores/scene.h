/* What the programs that are dumped share. */
#ifndef SCENE_H
#define SCENE_H

#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Prints a line that a shell can read as an assignment. */
static inline void announce(const char *name, const volatile void *address)
{
    printf("%s=%#" PRIxPTR "\n", name, (uintptr_t)address);
}

static inline void say_ready(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    printf("ready %d\n", getpid());
    fflush(stdout);
}

/* Answers each byte of input, to show that the process still runs. */
static inline void serve(void)
{
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1;) {
        puts("alive");
        fflush(stdout);
    }
}

#endif
