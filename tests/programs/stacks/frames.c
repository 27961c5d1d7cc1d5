/* Calls getppid under the kind of stack that its argument names. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define FRAME __attribute__((noinline, used))

/* After a call, this keeps it from becoming a jump. */
#define STAY() __asm__ volatile("")

static char other_stack[1 << 17];
static volatile size_t some_size = 100;
static void (*volatile nowhere)(void);

FRAME void inner(void)
{
    getppid(); /* line of inner */
    STAY();
}

/* Its frame has no fixed size. */
FRAME void middle(void)
{
    char room[some_size];

    __asm__ volatile("" : : "r"(room) : "memory");
    inner(); /* line of middle */
    STAY();
}

FRAME void plain(void)
{
    middle();
    STAY();
}

FRAME void handler(int signal)
{
    inner();
    if (signal != SIGUSR1)
        _exit(0);
}

static void handle(int signal, int flags)
{
    sigaction(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

FRAME void simple_signal(void)
{
    handle(SIGUSR1, 0);
    raise(SIGUSR1);
    STAY();
}

/* On i386, SA_SIGINFO gives another kind of frame. */
FRAME void alternate_signal(void)
{
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    handle(SIGUSR1, SA_ONSTACK | SA_SIGINFO);
    raise(SIGUSR1);
    STAY();
}

FRAME void null_call(void)
{
    handle(SIGSEGV, 0);
    nowhere();
    STAY();
}

/* The vDSO cannot read this clock without a syscall. */
FRAME void vdso(void)
{
    struct timespec now;

    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
}

FRAME __attribute__((noreturn)) void never_returns(void)
{
    inner();
    _exit(0);
}

/* Its return address is past its own end. */
FRAME void last_call(void)
{
    never_returns();
}

FRAME void aborts(void)
{
    handle(SIGABRT, 0);
    abort();
}

FRAME void *in_thread(void *unused)
{
    inner();
    return NULL;
}

FRAME void thread(void)
{
    pthread_t other;

    pthread_create(&other, NULL, in_thread, NULL);
    pthread_join(other, NULL);
}

FRAME void recurse(size_t depth)
{
    if (depth > 1)
        recurse(depth - 1);
    else
        inner();
    STAY();
}

FRAME void deep(void)
{
    recurse(10 * some_size);
    STAY();
}

FRAME void blocked(void)
{
    printf("ready %d\n", getpid());
    fflush(stdout);
    getchar();
    STAY();
}

/* The return address of its caller is no address at all. */
FRAME void smashed(void)
{
    void *volatile *record = __builtin_frame_address(0);

    record[1] = (void *)some_size;
    inner();
    _exit(0);
}

#ifdef __GLIBC__
FRAME void coroutine(void)
{
    ucontext_t ours, theirs;

    getcontext(&theirs);
    theirs.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    theirs.uc_link = &ours;
    makecontext(&theirs, plain, 0);
    swapcontext(&ours, &theirs);
}
#endif

/* Calls its first argument from a frame with a frame pointer. */
FRAME void generated(void)
{
#ifdef __aarch64__
    static const unsigned code[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
#elif defined __x86_64__
    static const unsigned char code[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
#else
    static const unsigned char code[] = {0x55, 0x89, 0xe5, 0x50, 0x50, 0xff, 0x55, 8, 0xc9, 0xc3};
#endif
    char *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    memcpy(page, code, sizeof code);
    __builtin___clear_cache(page, page + sizeof code);
    ((void (*)(void (*)(void)))page)(inner);
    STAY();
}

/* Functions that call their argument. Their tables give the frame's address by an expression with
 * a jump in it, of some distance. */
#ifdef __aarch64__
#define JUMPING(name, distance)                                                                 \
    ".type " name ", %function\n" name ": .cfi_startproc\n stp x29, x30, [sp, #-16]!\n"         \
    ".cfi_offset 29, -16\n .cfi_offset 30, -8\n .cfi_escape 0x0f, 5, 0x8f, 16, 0x2f, " distance \
    "\n blr x0\n ldp x29, x30, [sp], #16\n ret\n .cfi_endproc\n .size " name ", . - " name "\n"
#elif defined __x86_64__
#define JUMPING(name, distance)                                                         \
    ".type " name ", %function\n" name ": .cfi_startproc\n push %rax\n"                 \
    ".cfi_escape 0x0f, 5, 0x77, 16, 0x2f, " distance "\n call *%rdi\n pop %rax\n ret\n" \
    ".cfi_endproc\n .size " name ", . - " name "\n"
#endif

#ifdef JUMPING
__asm__(".pushsection .text\n .balign 4\n" JUMPING("jump_on", "0, 0")
            JUMPING("jump_back", "0xfd, 0xff") ".popsection");
__attribute__((visibility("hidden"))) void jump_on(void (*)(void)), jump_back(void (*)(void));

FRAME void jumping_table(void)
{
    jump_on(inner);
    STAY();
}

FRAME void endless_table(void)
{
    jump_back(inner);
    STAY();
}
#endif

int main(int argc, char **argv)
{
#define CASE(function)                   \
    if (strcmp(argv[1], #function) == 0) \
    chosen = function

    void (*volatile chosen)(void) = NULL;

    CASE(plain);
    CASE(simple_signal);
    CASE(alternate_signal);
    CASE(null_call);
    CASE(vdso);
    CASE(last_call);
    CASE(aborts);
    CASE(thread);
    CASE(deep);
    CASE(blocked);
    CASE(smashed);
    CASE(generated);
#ifdef __GLIBC__
    CASE(coroutine);
#endif
#ifdef JUMPING
    CASE(jumping_table);
    CASE(endless_table);
#endif
    if (!chosen)
        return 1;
    chosen();
    return 0;
}
