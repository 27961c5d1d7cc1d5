/* Once its calls are hot, the program wants for itself each thing that the agent uses: the GS base,
 * syscall user dispatch, and the time stamp counter. It also steps through itself. */
#include "../../torture/sys.h"
#include "own_code.h"
#include <asm/prctl.h>

enum { EACH = 200, SET_DISPATCH = 59, TRAP_FLAG = 0x100, FILL = 0x5a };

static volatile char selector;
static volatile sig_atomic_t dispatched, steps;

static void *use_gs_base(void *arg)
{
    char *page = map_guarded(PAGE), *base = page;

    markers(EACH);
    CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base == NULL);
    memset(page, FILL, PAGE);
    __asm__ volatile("wrgsbase %0" : : "r"(page + PAGE / 2));
    markers(EACH);
    __asm__ volatile("rdgsbase %0" : "=r"(base));
    CHECK(base == page + PAGE / 2);
    for (int i = 0; i < PAGE; i++)
        CHECK(page[i] == FILL);
    return arg;
}

static void on_dispatch(int sig, siginfo_t *info, void *context)
{
    selector = 0;
    CHECK(is_own_code(CONTEXT_PC(context)) && info->si_syscall == SYS_getuid);
    dispatched++;
}

static void *use_dispatch(void *arg)
{
    markers(EACH);
    CHECK(prctl(SET_DISPATCH, 1, 0, 0, &selector) == 0);
    for (int i = 0; i < EACH; i++) {
        markers(1);
        selector = 1;
        syscall(SYS_getuid);
        CHECK(dispatched == i + 1);
    }
    return arg;
}

static void *forbid_counter(void *arg)
{
    markers(EACH);
    CHECK(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
    markers(EACH);
    return arg;
}

static void on_step(int sig, siginfo_t *info, void *context)
{
    CHECK(is_own_code(CONTEXT_PC(context)));
    steps++;
}

static void *step_through(void *arg)
{
    markers(2 * EACH - 1);
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "memory");
    markers(1);
    __asm__ volatile("pushfq; andq %0, (%%rsp); popfq" : : "i"(~TRAP_FLAG) : "memory");
    CHECK(steps > 3);
    return arg;
}

int main(void)
{
    void *(*const uses[])(void *) = {use_gs_base, use_dispatch, forbid_counter, step_through};

    find_own_code();
    on_signal(SIGSYS, on_dispatch, 0);
    on_signal(SIGTRAP, on_step, 0);
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
        join_thread(start_thread(uses[i], NULL));
    return expect(8 * EACH);
}
