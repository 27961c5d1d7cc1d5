/* Leaves calls in every way but a plain return. The tests trace the functions named t_*. */
#include "scene.h"
#include <setjmp.h>

enum { STACK_SIZE = 64 << 10 };

static sigjmp_buf landing;
static volatile int always = 1;

TRACED void t_leaf(void)
{
    syscall(SYS_getppid);
    STAY();
}

TRACED void t_call(void (*function)(void))
{
    function();
    STAY();
}

/* Jumps. */

TRACED void t_jump(void)
{
    if (always)
        siglongjmp(landing, 1);
}

TRACED void t_catch(void)
{
    if (!sigsetjmp(landing, 1))
        t_call(t_jump);
    STAY();
}

static void jump(void)
{
    for (volatile int i = 0; i < 2; i++)
        if (!sigsetjmp(landing, 0))
            t_call(t_jump);
    syscall(SYS_getppid);
    t_catch();
    t_leaf();
    STAY();
}

/* The next call is from further down the stack than those that were left. */
TRACED void descend(void)
{
    volatile char room[1024];

    room[0] = 0;
    t_leaf();
    (void)room[0];
}

static void jump_then_descend(void)
{
    if (!sigsetjmp(landing, 0))
        t_call(t_jump);
    descend();
    STAY();
}

/* Recursion and tail calls. */

TRACED long t_recurse(long depth)
{
    long below = depth > 1 ? t_recurse(depth - 1) : 0;

    STAY();
    return below + 1;
}

static void recursion(void)
{
    CHECK(t_recurse(2000) == 2000);
}

static void runaway(void)
{
    CHECK(t_recurse(200010) == 200010);
}

TRACED int t_odd(int number);

TRACED int t_even(int number)
{
    return number == 0 ? 1 : t_odd(number - 1);
}

TRACED int t_odd(int number)
{
    return number == 0 ? 0 : t_even(number - 1);
}

static void tail_calls(void)
{
    for (volatile int i = 0; i < 2; i++)
        CHECK(t_even(3) == 0);
    t_leaf();
    STAY();
}

static int comparisons;

static int compare(const void *a, const void *b)
{
    comparisons++;
    return strcmp(a, b);
}

static void callback(void)
{
    char words[][4] = {"d", "b", "e", "a", "c"};

    qsort(words, 5, sizeof *words, compare);
    printf("%d\n", comparisons);
}

/* Signals. */

TRACED void t_handler(int signal, siginfo_t *info, void *context)
{
    t_leaf();
    if (signal == SIGUSR2)
        siglongjmp(landing, 1);
}

TRACED void t_raise(int signal)
{
    raise(signal);
    t_leaf();
    STAY();
}

static void signals(void)
{
    on_signal(SIGUSR1, t_handler, SA_ONSTACK);
    on_signal(SIGUSR2, t_handler, SA_ONSTACK);
    t_raise(SIGUSR1);
    if (!sigsetjmp(landing, 1))
        t_raise(SIGUSR2);
    t_leaf();
    STAY();
}

static void signals_on(void *stack)
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_SIZE}, NULL) == 0);
    signals();
}

static void signals_below(void)
{
    signals_on(malloc(STACK_SIZE));
}

static void signals_above(void)
{
    char stack[STACK_SIZE];

    signals_on(stack);
}

/* Threads and processes. */

TRACED void t_block(void)
{
    pthread_cancel(pthread_self());
    pause();
    STAY();
}

static void clean_up(void *unused)
{
    t_leaf();
    STAY();
}

static void *be_cancelled(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    t_call(t_block);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancellation(void)
{
    CHECK(join_thread(start_thread(be_cancelled, NULL)) == PTHREAD_CANCELED);
}

static void *jump_in_thread(void *unused)
{
    jump();
    return NULL;
}

static void thread_jump(void)
{
    join_thread(start_thread(jump_in_thread, NULL));
}

TRACED pid_t t_fork(void)
{
    pid_t child = fork_child();

    if (child != 0)
        wait_exit(child, 0);
    return child;
}

static void forking(void)
{
    t_fork();
    t_leaf();
    STAY();
}

TRACED void t_exec(void)
{
    execl(SELF, "leaving", "leaf", NULL);
    STAY();
}

static void execing(void)
{
    t_call(t_exec);
    CHECK(!"execed");
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"leaf", t_leaf},
        {"jump", jump},
        {"thread-jump", thread_jump},
        {"jump-then-descend", jump_then_descend},
        {"recursion", recursion},
        {"runaway", runaway},
        {"tail-calls", tail_calls},
        {"callback", callback},
        {"signals", signals},
        {"signals-below", signals_below},
        {"signals-above", signals_above},
        {"cancellation", cancellation},
        {"fork", forking},
        {"exec", execing},
        {NULL, NULL},
    };

    return play(scenes, argc, argv);
}
