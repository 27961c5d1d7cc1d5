/* Branch protection. On x86, calls land in .plt.sec and lazy stubs stay in .plt. On aarch64, mark
 * faults if an indirect branch arrives anywhere but at its first instruction. */
#include "lib-basic.h"

/* The loader would do this, if the C library's start files had landing pads too. */
static void guard_mark(int guarded)
{
#ifdef PROT_BTI
    uintptr_t page = (uintptr_t)dlsym(RTLD_DEFAULT, "mark") & -(uintptr_t)getpagesize();

    CHECK(mprotect((void *)page, 1, PROT_READ | PROT_EXEC | (guarded ? PROT_BTI : 0)) == 0 ||
          errno == EINVAL);
#endif
}

int main(void)
{
    guard_mark(1);
    int status = basic_workload();
    guard_mark(0);
    return status;
}
