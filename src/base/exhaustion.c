#include "base/exhaustion.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* It is never touched, and so costs only what a limit counts. */
enum { RESERVE_SIZE = 16 << 20 };

_Atomic bool is_exhausted;
_Thread_local struct exhaustible_step *exhaustible_step;

static void *reserve;
static void (*notify_owner)(void);

void exhaustion_prepare(void (*notify)(void))
{
    reserve = mmap(NULL, RESERVE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    notify_owner = notify;
}

/* Returns whether this was the first time, and the reserve is now free. */
static bool raise_alarm(void)
{
    if (!notify_owner || atomic_exchange(&is_exhausted, true))
        return false;
    notify_owner();
    return reserve != MAP_FAILED && munmap(reserve, RESERVE_SIZE) == 0;
}

void exhaustion_give_up(void)
{
    raise_alarm();
    if (notify_owner && exhaustible_step)
        longjmp(exhaustible_step->end, 1);
    fputs("trace: out of memory\n", stderr);
    _exit(EXIT_FAILURE);
}

void exhaustion_meet(void)
{
    if (exhaustible_step || !raise_alarm())
        exhaustion_give_up();
}
