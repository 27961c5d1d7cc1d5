/* Functions that look at who called them: a backtrace from inside mark must
 * reach main's caller, a library must see a return address in the program, and
 * dlopen must search the RUNPATH of the object that called it. */
#include "lib.h"
#include <execinfo.h>

enum { ROUNDS = 20, FRAMES = 32 };

static void *caller_of_main;

static long find_caller_of_main(long x)
{
    void *frames[FRAMES];
    int depth = backtrace(frames, FRAMES), found = 0;

    for (int i = 0; i < depth; i++)
        found |= frames[i] == caller_of_main;
    CHECK(found);
    return 0;
}

int main(void)
{
    Dl_info program, caller;

    caller_of_main = __builtin_return_address(0);
    probe_set_hook(find_caller_of_main);
    marks(ROUNDS);

    CHECK(dladdr(&caller_of_main, &program) && dladdr(probe_return_address(), &caller));
    CHECK(caller.dli_fbase == program.dli_fbase);
    CHECK(dlopen("librelay.so", RTLD_NOW));
    return expect_counted(ROUNDS);
}
