/* rewrites SCENE: makes a hot function's code writable, or its trampoline's place its own. */
#include "../../torture/sys.h"

enum { EACH = 300, ROUNDS = 20, FILL = 0x5a, NEAR = 1 << 30 };

long call_kernel(void), constant(void);
__asm__(".pushsection .text.patched, \"ax\"\n"
        ".p2align 12\n"
        "call_kernel: .cfi_startproc\n"
        "mov $110, %eax\n" /* getppid */
        "syscall\n"
        "ret\n"
        ".cfi_endproc\n"
        ".type constant, @function\n"
        "constant: .cfi_startproc\n"
        "xor %eax, %eax\n" /* too short for a jump, which borrows what follows */
        "add $1, %al\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size constant, . - constant\n"
        ".p2align 12\n"
        ".popsection");

static void set_writable(int is_writable)
{
    CHECK(mprotect(call_kernel, PAGE, PROT_READ | PROT_EXEC | (is_writable ? PROT_WRITE : 0)) == 0);
}

static int has_detour(void)
{
    return *(volatile uint8_t *)call_kernel != 0xb8;
}

static void await_detour(void)
{
    while (!has_detour())
        call_kernel();
}

static void call_constant(long expected)
{
    for (int i = 0; i < EACH; i++)
        CHECK(constant() == expected);
}

/* The code stays writable, so no mprotect announces the change. */
static int stay_writable(void)
{
    call_constant(1);
    set_writable(1);
    call_constant(1);
    ((volatile char *)constant)[3] = 2;
    call_constant(2);
    return expect(3 * EACH);
}

static _Atomic long spins;

static void *spin_with_trap_blocked(void *argument)
{
    sigset_t trap;

    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    pthread_sigmask(SIG_BLOCK, &trap, NULL);
    while (spins++ >= 0)
        call_kernel();
    return argument;
}

static void on_trap(int signal, siginfo_t *info, void *context)
{
    CHECK(!"a SIGTRAP came");
}

/* A thread that met a breakpoint with its signal blocked would reset the handler. */
static void remove_under_thread(void)
{
    struct sigaction action;

    await_detour();

    pthread_t thread = start_thread(spin_with_trap_blocked, NULL);
    while (spins < EACH)
        continue;
    set_writable(1);
    spins = INT64_MIN;
    join_thread(thread);
    CHECK(sigaction(SIGTRAP, NULL, &action) == 0 && action.sa_sigaction == on_trap);
    _exit(0);
}

static int block_trap(void)
{
    on_signal(SIGTRAP, on_trap, 0);
    for (int round = 0; round < ROUNDS; round++) {
        pid_t child = fork_child();
        if (child == 0)
            remove_under_thread();
        wait_exit(child, 0);
    }
    return 0;
}

/* Its data must outlast the tracer, which leaves before a byte comes on standard input. */
static int take_trampoline(void)
{
    uint8_t *jump = (uint8_t *)call_kernel;
    int32_t distance;

    await_detour();
    memcpy(&distance, jump + 1, sizeof distance);
    CHECK(*jump == 0xe9 && abs(distance) <= NEAR);
    set_writable(1);

    uint8_t *page = (uint8_t *)((uintptr_t)(jump + 5 + distance) & -(uintptr_t)PAGE);
    CHECK(mmap(page, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
               0) == page);
    memset(page, FILL, PAGE);
    dprintf(STDOUT_FILENO, "ready %d\n", getpid());
    CHECK(read(STDIN_FILENO, &(char){0}, 1) == 1 && page[0] == FILL && page[PAGE - 1] == FILL);
    return puts("ok") < 0;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "writable") == 0)
        return stay_writable();
    return strcmp(argv[1], "blocked") == 0 ? block_trap() : take_trampoline();
}
