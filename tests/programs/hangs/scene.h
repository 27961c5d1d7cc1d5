/* What the planted hangs share. A program takes the name of a scene, and prints its pid. */
#ifndef SCENE_H
#define SCENE_H

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (perror(#condition), exit(2)))

/* Keeps a function's frame in the stack. */
#define KEPT __attribute__((noinline))
#define NO_TAIL_CALL() __asm__ volatile("")

struct scene {
    const char *name;
    void (*play)(void);
};

static inline void name_this_thread(const char *name)
{
    prctl(PR_SET_NAME, name);
}

static inline _Noreturn void rest(void)
{
    for (;;)
        pause();
}

static inline void *play_role(void *argument)
{
    struct scene role = *(struct scene *)argument;

    free(argument);
    name_this_thread(role.name);
    role.play();
    return NULL;
}

static inline pthread_t start_thread(const char *name, void (*play)(void))
{
    struct scene *role = malloc(sizeof *role);
    pthread_t thread;

    CHECK(role);
    *role = (struct scene){name, play};
    CHECK(pthread_create(&thread, NULL, play_role, role) == 0);
    return thread;
}

/* The child dies with its parent. */
static inline pid_t start_child(const char *name, void (*play)(void))
{
    pid_t child = fork();

    CHECK(child >= 0);
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    name_this_thread(name);
    play();
    _exit(0);
}

static inline int play_scene(const struct scene *scenes, const char *name)
{
    for (; name && scenes->name; scenes++) {
        if (strcmp(scenes->name, name) != 0)
            continue;
        printf("ready %d\n", getpid());
        fflush(stdout);
        scenes->play();
        return 0;
    }
    fputs("no such scene\n", stderr);
    return 2;
}

#endif
