/* Byte patterns that fool a scan of the text: a syscall sequence inside an
 * immediate, another in a data table, and a real one that a linear disassembly
 * misses because a stray opcode byte precedes it. */
#include "../sys.h"

enum { ROUNDS = 200 };

uint64_t decoy_immediate(void);
long hidden_marker(void);
extern const unsigned char decoy_table[8];

__asm__(".text\n"
        "decoy_immediate:\n"
        "	movabs $0xc3050f0000006eb8, %rax\n"
        "	ret\n"
        "decoy_table:\n"
        "	.byte 0xb8, 0x6e, 0, 0, 0, 0x0f, 0x05, 0xc3\n"
        "	.byte 0x48, 0xb8\n" /* a movabs that would swallow the next eight bytes */
        "hidden_marker:\n"
        "	mov $110, %eax\n"
        "	syscall\n"
        "	ret\n");

int main(void)
{
    static const volatile uint64_t pattern = 0xc3050f0000006eb8;
    long parent = getppid();
    uint64_t table;

    for (int i = 0; i < ROUNDS; i++) {
        CHECK(hidden_marker() == parent);
        CHECK(decoy_immediate() == pattern);
        memcpy(&table, decoy_table, sizeof table);
        CHECK(table == pattern);
    }
    return expect(1 + ROUNDS);
}
