/* makecontext coroutines on guarded 1 KiB stacks: too small for a signal frame
 * or an xsave area. */
#include "sys.h"
#include <ucontext.h>

enum { COROUTINES = 16, TURNS = 20, STACK = 1024 };

static ucontext_t scheduler, contexts[COROUTINES];
static int turns_taken;

static void coroutine(int id)
{
    for (;;) {
        markers(1);
        CHECK(turns_taken++ % COROUTINES == id);
        swapcontext(&contexts[id], &scheduler);
    }
}

static void create(int id)
{
    CHECK(getcontext(&contexts[id]) == 0);
    contexts[id].uc_stack = (stack_t){.ss_sp = map_guarded(PAGE), .ss_size = STACK};
    makecontext(&contexts[id], (void (*)(void))coroutine, 1, id);
}

int main(void)
{
    for (int id = 0; id < COROUTINES; id++)
        create(id);
    while (turns_taken < COROUTINES * TURNS)
        CHECK(swapcontext(&scheduler, &contexts[turns_taken % COROUTINES]) == 0);
    return expect(COROUTINES * TURNS);
}
