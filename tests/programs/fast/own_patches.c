/* Rewrites a function of its own that is hot, as hooking libraries do. */
#include "../../torture/sys.h"
#include <sys/mman.h>

enum { EACH = 300 };

long call_kernel(void);
__asm__(".pushsection .text.patched, \"ax\"\n"
        ".p2align 12\n"
        "call_kernel: .cfi_startproc\n"
        "mov $110, %eax\n" /* getppid */
        "syscall\n"
        "ret\n"
        ".cfi_endproc\n"
        ".p2align 12\n"
        ".popsection");

static void call_often(long expected)
{
    for (int i = 0; i < EACH; i++)
        CHECK(call_kernel() == expected);
}

static void set_number(int protection, char number)
{
    static const char after[] = {0, 0, 0, 0x0f, 0x05};
    char *code = (char *)call_kernel;

    CHECK(mprotect(code, PAGE, protection) == 0);
    CHECK(code[0] == (char)0xb8 && memcmp(code + 2, after, sizeof after) == 0);
    code[1] = number;
    CHECK(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
}

int main(void)
{
    pid_t parent = (pid_t)call_kernel();

    call_often(parent);
    set_number(PROT_READ | PROT_WRITE, SYS_getpid);
    call_often(getpid());
    set_number(PROT_READ | PROT_WRITE | PROT_EXEC, SYS_getppid);
    call_often(parent);
    return expect(2 * EACH + 1);
}
