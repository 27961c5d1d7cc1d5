/* Switches stacks inside calls. The tests trace the functions named t_*. */
#include "scene.h"
#include <ucontext.h>

enum { STACK_SIZE = 64 << 10 };

TRACED void t_leaf(void)
{
    STAY();
}

static ucontext_t scheduler, coroutines[2];

TRACED void t_yield(int index)
{
    CHECK(swapcontext(&coroutines[index], &scheduler) == 0);
}

TRACED void t_resume(int index)
{
    CHECK(swapcontext(&scheduler, &coroutines[index]) == 0);
}

static void run_coroutine(int index)
{
    t_yield(index);
    t_leaf();
    STAY();
}

static void *finish_coroutines(void *unused)
{
    t_resume(0);
    t_resume(1);
    return NULL;
}

static void start_coroutines(char *stacks)
{
    for (int i = 0; i < 2; i++) {
        CHECK(getcontext(&coroutines[i]) == 0);
        coroutines[i].uc_stack = (stack_t){.ss_sp = stacks + i * STACK_SIZE, .ss_size = STACK_SIZE};
        coroutines[i].uc_link = &scheduler;
        makecontext(&coroutines[i], (void (*)(void))run_coroutine, 1, i);
        t_resume(i);
    }
}

static void heap_coroutines(void)
{
    start_coroutines(malloc(2 * STACK_SIZE));
    finish_coroutines(NULL);
}

static void carved_coroutines(void)
{
    char stacks[2 * STACK_SIZE];

    start_coroutines(stacks);
    finish_coroutines(NULL);
}

static void moved_coroutines(void)
{
    start_coroutines(malloc(2 * STACK_SIZE));
    join_thread(start_thread(finish_coroutines, NULL));
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {{"heap", heap_coroutines},
                                          {"carved", carved_coroutines},
                                          {"moved", moved_coroutines},
                                          {NULL, NULL}};

    return play(scenes, argc, argv);
}
