/* Indirect jumps to a syscall instruction and to the instruction right after
 * it, once the site is hot. A patch wider than the two bytes covers a live
 * jump target, and the preceding mov does not always give the call number. */
#include "../sys.h"

enum { ROUNDS = 300, AT_SYSCALL = 5, AFTER_SYSCALL = 7 };

/* Jumps offset bytes into the site with rax preset; returns rax + 1. */
long enter_site(long rax, long offset);

__asm__(".text\n"
        "enter_site:\n"
        "	mov %rdi, %rax\n"
        "	lea 1f(%rip), %rdx\n"
        "	add %rsi, %rdx\n"
        "	jmp *%rdx\n"
        "1:	mov $110, %eax\n"
        "	syscall\n"
        "	inc %rax\n"
        "	ret\n");

int main(void)
{
    long parent = getppid(), self = getpid();

    for (int i = 0; i < ROUNDS; i++)
        CHECK(enter_site(0, 0) == parent + 1);
    for (int i = 0; i < ROUNDS; i++) {
        CHECK(enter_site(SYS_getppid, AFTER_SYSCALL) == SYS_getppid + 1);
        CHECK(enter_site(SYS_getpid, AT_SYSCALL) == self + 1);
        CHECK(enter_site(SYS_getppid, AT_SYSCALL) == parent + 1);
    }
    return expect(1 + 2 * ROUNDS);
}
