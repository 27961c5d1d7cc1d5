/* A syscall instruction changes only rax, rcx (the next address) and r11 (the
 * flags). Checks the other registers, the status and direction flags, the red
 * zone, and xmm0-15, or ymm0-15 where there is AVX. */
#include "../sys.h"

enum { ROUNDS = 500, STATUS_AND_DIRECTION = 0xcd5 };

struct state {
    uint64_t gpr[12];       /* offset 0 */
    uint64_t red_zone[16];  /* offset 96 */
    uint64_t vector[16][4]; /* offset 224 */
} before, after;

uint64_t flags_before, flags_after, rcx_after, r11_after;

long call_with_xmm(void), call_with_ymm(void);
extern const char call_with_xmm_next[], call_with_ymm_next[];

/* clang-format off */
#define EACH_GPR(insn) \
        ".set i, 0\n.irp r, rbx,rdx,rsi,rdi,rbp,r8,r9,r10,r12,r13,r14,r15\n" insn "\n.set i, i+1\n.endr\n"
#define EACH_OF_16(insn) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" insn "\n.endr\n"

#define DEFINE_CALL(name, move, reg)                                                        \
        __asm__(".text\n" name ":\n"                                                        \
                "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"        \
                "pushq flags_before(%rip); popfq\n"                                         \
                EACH_OF_16("mov before+96+8*\\n(%rip), %rcx; mov %rcx, -128+8*\\n(%rsp)")   \
                EACH_OF_16(move " before+224+32*\\n(%rip), %" reg "\\n")                    \
                EACH_GPR("mov before+8*i(%rip), %\\r")                                      \
                "mov $110, %eax\n"                                                          \
                "syscall\n" name "_next:\n"                                                 \
                "mov %rcx, rcx_after(%rip); mov %r11, r11_after(%rip)\n"                    \
                EACH_GPR("mov %\\r, after+8*i(%rip)")                                       \
                EACH_OF_16(move " %" reg "\\n, after+224+32*\\n(%rip)")                     \
                EACH_OF_16("mov -128+8*\\n(%rsp), %rcx; mov %rcx, after+96+8*\\n(%rip)")    \
                "pushfq; popq flags_after(%rip); cld\n"                                     \
                "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"              \
                "ret\n")
/* clang-format on */

DEFINE_CALL("call_with_xmm", "movdqu", "xmm");
DEFINE_CALL("call_with_ymm", "vmovdqu", "ymm");

static unsigned noise(void)
{
    static uint64_t state;
    state = state * 0x9e3779b97f4a7c15 + 1;
    return state >> 32;
}

int main(void)
{
    int avx = __builtin_cpu_supports("avx");
    long parent = getppid();

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sizeof before; i++)
            ((unsigned char *)&before)[i] = noise();
        flags_before = noise() & STATUS_AND_DIRECTION;

        CHECK((avx ? call_with_ymm() : call_with_xmm()) == parent);

        CHECK(memcmp(before.gpr, after.gpr, sizeof before.gpr) == 0);
        CHECK(memcmp(before.red_zone, after.red_zone, sizeof before.red_zone) == 0);
        for (int i = 0; i < 16; i++)
            CHECK(memcmp(before.vector[i], after.vector[i], avx ? 32 : 16) == 0);
        CHECK((flags_after & STATUS_AND_DIRECTION) == flags_before);
        CHECK((r11_after & STATUS_AND_DIRECTION) == flags_before);
        CHECK(rcx_after == (uintptr_t)(avx ? call_with_ymm_next : call_with_xmm_next));
    }
    return expect(1 + ROUNDS);
}
