/* A program of several scenes plays the one that its argument names. */
#ifndef SCENE_H
#define SCENE_H

#include "../../torture/check.h"

/* Keeps a function whole, under its own name, and its callers ignorant of what it does. */
#ifdef __clang__
#define TRACED __attribute__((noinline, used)) static
#else
#define TRACED __attribute__((noipa)) static
#endif

/* After a call, keeps it from being a tail call. */
#define STAY() __asm__ volatile("" ::: "memory")

struct scene {
    const char *name;
    void (*play)(void);
};

/* With a second argument, it first waits for a line of input, so that a tracer can attach. */
static inline int play(const struct scene *scene, int argc, char **argv)
{
    char byte;

    CHECK(argc > 1);
    if (argc > 2) {
        dprintf(1, "ready %d\n", getpid());
        CHECK(read(0, &byte, 1) == 1);
    }
    for (; strcmp(scene->name, argv[1]) != 0; scene++)
        CHECK(scene[1].name);
    scene->play();
    return 0;
}

#endif
