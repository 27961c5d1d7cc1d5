/* A function returns to each kind of instruction, short ones and jumps among them, while a timer
 * fires. Every register and flag must come through the entry and the return as it was. */
#include "../../torture/check.h"
#include "../../torture/cpu.h"
#include "own_code.h"

enum { ROUNDS = 3000, CALLS_A_ROUND = 9, STATUS_FLAGS = 0x8d5 };

uint64_t before[14], after[14], flags_before, flags_after;
void call_each_way(void);

/* clang-format off */
#define EACH_GPR(insn) \
    ".set i, 0\n.irp r, rax,rbx,rcx,rdx,rsi,rdi,rbp,r8,r9,r10,r11,r12,r13,r14\n" insn "\n.set i, i+1\n.endr\n"
__asm__(".text\n"
        ".type idle, @function\n"
        "idle: push %rbp; pop %rbp; ret\n"
        ".size idle, . - idle\n"
        ".fill 8, 1, 0x90\n"
        "last: call idle; ret\n"
        ".fill 8, 1, 0x90\n"
        "call_each_way: push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"
        "pushq flags_before(%rip); popfq\n"
        EACH_GPR("mov before+8*i(%rip), %\\r")
        "call idle; lea idle(%rip), %r15\n"
        "call idle; call *%r15\n"
        "mov %rax, %rax; nopl 1(%rax)\n"
        "call idle; call idle\n"
        "jc 1f; nopl 1(%rax)\n"
        "1: call idle; jmp 2f; ud2; ud2\n"
        "2: call idle; xchg %ax, %ax; nopl 1(%rax)\n"
        "call last\n"
        EACH_GPR("mov %\\r, after+8*i(%rip)")
        "pushfq; popq flags_after(%rip)\n"
        "call idle\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n");
/* clang-format on */

static void on_alarm(int sig, siginfo_t *info, void *context)
{
    CHECK(is_own_code(CONTEXT_PC(context)));
    set_timer(300, 0);
}

int main(void)
{
    uint64_t noise = 1;

    find_own_code();
    on_signal(SIGALRM, on_alarm, SA_RESTART);
    set_timer(300, 0);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sizeof before / sizeof *before; i++)
            before[i] = noise = noise * 0x9e3779b97f4a7c15 + 1;
        flags_before = noise >> 32 & STATUS_FLAGS;
        call_each_way();
        CHECK(memcmp(before, after, sizeof before) == 0);
        CHECK((flags_after & STATUS_FLAGS) == flags_before);
    }
    return expect(ROUNDS * CALLS_A_ROUND);
}
