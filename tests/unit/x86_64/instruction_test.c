/* x86 instructions under a breakpoint. */
#include "../unit.h"

#include "arch/code.h"

#include <sys/reg.h>

enum { AT = 0x400000 };

#define CODE(...) ((struct code){{__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

static struct instruction decoded(struct code code)
{
    struct instruction instruction = {.abi = abis, .address = AT, .code = code};

    assert_true(instruction_decode(&instruction));
    return instruction;
}

TEST(a_displaced_instruction_keeps_its_operand_and_jumps_back)
{
    /* cmpb $0, 0x100(%rip), followed by something else */
    struct instruction compare = decoded(CODE(0x80, 0x3d, 0x00, 0x01, 0, 0, 0, 0x90));
    struct code expected = CODE(0x80, 0x3d, 0x00, 0x11, 0, 0, 0, 0xe9, 0xfb, 0x0f, 0, 0);
    struct code slot = instruction_displace(&compare, AT - 0x1000);

    assert_int_equal(slot.length, expected.length);
    assert_memory_equal(slot.bytes, expected.bytes, expected.length);
    assert_int_equal(instruction_displace(&compare, UINT64_C(1) << 40).length, 0);
}

/* setcc has the conditions of jcc, in the same order. */
static void ask_the_cpu(uint64_t flags, uint8_t answers[16])
{
    __asm__ volatile("lea -128(%%rsp), %%rsp; push %1; popf; lea 128(%%rsp), %%rsp\n"
                     ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                     ".byte 0x0f, 0x90 + \\n, 0x47, \\n\n" /* setcc n(%rdi) */
                     ".endr"
                     :
                     : "D"(answers), "r"(flags)
                     : "cc", "memory");
}

TEST(conditional_jumps_agree_with_the_cpu)
{
    enum { STATUS_FLAGS = 0x8c5 };

    for (uint64_t flags = 0; flags <= STATUS_FLAGS; flags++) {
        uint8_t taken[16] = {0};

        if (flags & ~(uint64_t)STATUS_FLAGS)
            continue;
        ask_the_cpu(flags, taken);
        for (uint8_t condition = 0; condition < 16; condition++) {
            struct instruction jump = decoded(CODE(0x70 + condition, 0xf0));
            struct registers registers = {.words[EFLAGS] = flags};

            assert_true(jump.is_emulated && instruction_emulate(&jump, getpid(), &registers));
            assert_int_equal(registers_pc(&registers), taken[condition] ? AT + 2 - 16 : AT + 2);
        }
    }
}

TEST(a_call_pushes_the_real_return_address_or_declines_to_fault)
{
    struct instruction call = decoded(CODE(0xff, 0x54, 0x24, 0x08)); /* call *8(%rsp) */
    uint64_t stack[] = {0, 0, 0x1234};
    struct registers registers = {.words[RSP] = (uintptr_t)&stack[1]};

    assert_true(instruction_emulate(&call, getpid(), &registers));
    assert_int_equal(registers_pc(&registers), 0x1234);
    assert_int_equal(registers_sp(&registers), (uintptr_t)stack);
    assert_int_equal(stack[0], AT + 4);

    registers.words[RSP] = 8;
    assert_false(instruction_emulate(&call, getpid(), &registers));
    assert_int_equal(registers_sp(&registers), 8);
}

TEST(what_cannot_be_moved_is_refused)
{
    const struct code refused[] = {CODE(0x0f, 0x05), CODE(0xcd, 0x80), CODE(0xe3, 0x10),
                                   CODE(0x0f)};

    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(instruction_decode(&(struct instruction){.abi = abis, .code = refused[i]}));
}

TEST(a_stub_is_found_and_bytes_inside_another_instruction_are_not)
{
    const struct code code = CODE(0x48, 0xb8, 0xff, 0x25, 1, 0, 0, 0, 0, 0, /* movabs */
                                  0x90, 0x90, 0x90, 0x90, 0x90, 0x90,       /* padding */
                                  0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25, 0x00, 0x10, 0, 0);
    const struct text text = {abis, code.bytes, code.length, AT, 0};
    struct stub stub;
    size_t offset = 0;

    assert_true(arch_next_stub(&text, &offset, &stub));
    assert_int_equal(stub.jump, AT + 20);
    assert_int_equal(stub.got_entry, AT + code.length + 0x1000);
    assert_false(arch_next_stub(&text, &offset, &stub));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_displaced_instruction_keeps_its_operand_and_jumps_back),
        cmocka_unit_test(conditional_jumps_agree_with_the_cpu),
        cmocka_unit_test(a_call_pushes_the_real_return_address_or_declines_to_fault),
        cmocka_unit_test(what_cannot_be_moved_is_refused),
        cmocka_unit_test(a_stub_is_found_and_bytes_inside_another_instruction_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
