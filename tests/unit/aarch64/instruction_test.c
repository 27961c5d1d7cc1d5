/* A64 instructions under a breakpoint. The assembler encodes them, and the CPU is the oracle. */
#include "../unit.h"

#include "arch/aarch64/encoding.h"
#include "arch/aarch64/registers.h"
#include "arch/code.h"

enum { AT = 0x400000 };

/* The address of these instructions, which are never run. */
#define ASSEMBLE(text)                                              \
    ({                                                              \
        const uint8_t *start;                                       \
        __asm__("adr %0, 8f; b 9f\n8: " text "\n9:" : "=r"(start)); \
        start;                                                      \
    })

static struct instruction at(remote_addr address, const uint8_t *bytes)
{
    return (struct instruction){
        .abi = abis, .address = address, .code = code_of(&(uint32_t){word_at(bytes)}, 1)};
}

static struct registers emulated(struct instruction instruction, struct registers registers)
{
    assert_true(instruction_decode(&instruction) && instruction.is_emulated);
    assert_true(instruction_emulate(&instruction, getpid(), &registers));
    return registers;
}

static int64_t step(const uint8_t *bytes, uint64_t x0)
{
    struct registers after = emulated(at(AT, bytes), (struct registers){.words[X0] = x0});

    return (int64_t)(registers_pc(&after) - AT);
}

static uint64_t loaded_by(const uint8_t *bytes)
{
    return emulated(at((uintptr_t)bytes, bytes), (struct registers){0}).words[X0];
}

TEST(a_displaced_instruction_keeps_its_operand_and_jumps_back)
{
    struct instruction load = at(AT, ASSEMBLE("ldr d0, . + 0x100"));

    assert_true(instruction_decode(&load) && !load.is_emulated);

    struct code slot = instruction_displace(&load, AT - 0x1000);
    assert_int_equal(slot.length, 8);
    assert_memory_equal(slot.bytes, ASSEMBLE("ldr d0, . + 0x1100; b . + 0x1000"), 8);
    assert_int_equal(instruction_displace(&load, AT + (2 << 20)).length, 0);

    struct instruction push = at(AT, ASSEMBLE("stp x29, x30, [sp, -16]!"));
    assert_int_equal(instruction_displace(&push, AT + arch_slot_reach - SLOT_SIZE).length, 8);
    assert_int_equal(instruction_displace(&push, AT + arch_slot_reach + SLOT_SIZE).length, 0);
}

#define EACH_CONDITION(text) \
    ".irp c, eq,ne,cs,cc,mi,pl,vs,vc,hi,ls,ge,lt,gt,le,al,nv\n" text "\n.endr"

/* Bit 15 is for the first condition. */
static uint64_t ask_the_cpu(uint64_t flags)
{
    uint64_t taken = 0;

    __asm__("msr nzcv, %1\n" EACH_CONDITION("lsl %0, %0, 1; b.\\c . + 8; b . + 8; add %0, %0, 1")
            : "+r"(taken)
            : "r"(flags)
            : "cc");
    return taken;
}

TEST(conditional_jumps_agree_with_the_cpu)
{
    const uint8_t *jumps = ASSEMBLE(EACH_CONDITION("b.\\c . - 16"));

    for (uint64_t flags = 0; flags <= UINT32_MAX; flags += 1 << 28) {
        for (size_t condition = 0; condition < 16; condition++) {
            struct registers after = emulated(at(AT, jumps + condition * INSTRUCTION_LENGTH),
                                              (struct registers){.words[PROCESSOR_STATE] = flags});
            bool taken = (ask_the_cpu(flags) >> (15 - condition)) & 1;

            assert_int_equal(registers_pc(&after), taken ? AT - 16 : AT + 4);
        }
    }
}

TEST(jumps_test_the_right_bits_of_a_register)
{
    const uint64_t high = UINT64_C(1) << 40;

    assert_int_equal(step(ASSEMBLE("cbz w0, . - 8"), high), -8);
    assert_int_equal(step(ASSEMBLE("cbz x0, . - 8"), high), 4);
    assert_int_equal(step(ASSEMBLE("cbnz x0, . + 0xffffc"), high), 0xffffc);
    assert_int_equal(step(ASSEMBLE("cbz xzr, . + 12"), high), 12);
    assert_int_equal(step(ASSEMBLE("tbnz x0, 40, . - 0x8000"), high), -0x8000);
    assert_int_equal(step(ASSEMBLE("tbnz w0, 8, . + 12"), high), 4);
    assert_int_equal(step(ASSEMBLE("tbz w0, 8, . + 12"), high), 12);
    assert_int_equal(step(ASSEMBLE("b . - 0x8000000"), 0), -0x8000000);
}

TEST(a_call_leaves_the_real_return_address)
{
    const struct registers before = {.words[LINK_REGISTER] = 0x1234};
    struct registers direct = emulated(at(AT, ASSEMBLE("bl . + 0x100")), before);
    struct registers indirect = emulated(at(AT, ASSEMBLE("blr x30")), before);

    assert_int_equal(registers_pc(&direct), AT + 0x100);
    assert_int_equal(direct.words[LINK_REGISTER], AT + 4);
    assert_int_equal(registers_pc(&indirect), 0x1234);
    assert_int_equal(indirect.words[LINK_REGISTER], AT + 4);
}

TEST(addresses_and_literals_are_those_of_the_original_place)
{
    const uint8_t *address = ASSEMBLE("adr x0, . - 5");
    const uint8_t *page = ASSEMBLE("adrp x0, abis");
    struct instruction unreadable = at(8, ASSEMBLE("ldr x0, . + 8"));

    assert_int_equal(loaded_by(address), (uintptr_t)address - 5);
    assert_int_equal(loaded_by(page), (uintptr_t)abis & ~0xfffUL);
    assert_int_equal(loaded_by(ASSEMBLE("ldr w0, . + 4; .word -2, 1")), 0xfffffffe);
    assert_int_equal(loaded_by(ASSEMBLE("ldrsw x0, . + 4; .word -2, 1")), -2);
    assert_int_equal(loaded_by(ASSEMBLE("ldr x0, . + 4; .word -2, 1")), 0x1fffffffe);
    assert_false(instruction_emulate(&unreadable, getpid(), &(struct registers){0}));
}

TEST(what_cannot_be_moved_is_refused)
{
    const uint8_t *refused =
        ASSEMBLE(".arch armv8.3-a+sve\n"
                 "svc 0; brk 1; ldxr x0, [x1]; stlxrb w0, w1, [x2]; ldaxp x0, x1, [x2]\n"
                 "blraa x0, x1; movprfx z0, z1; add z0.d, z0.d, 1\n"
                 "ldar x0, [x1]; cas x0, x1, [x2]; casp x0, x1, x2, x3, [x4]; br x0; ret; paciasp");

    for (size_t i = 0; i < 14; i++) {
        struct instruction instruction = at(AT, refused + i * INSTRUCTION_LENGTH);
        assert_int_equal(instruction_decode(&instruction), i >= 7);
    }
}

TEST(a_stub_is_found_and_other_loads_are_not)
{
    const uint8_t *code = ASSEMBLE("adrp x16, abis; ldr x0, [x16, 8]; hint 34\n"
                                   "adrp x16, abis; ldr x17, [x16, 0xff8]; br x17");
    const struct text text = {abis, code, 24, (uintptr_t)code, 0};
    struct stub stub;
    size_t offset = 0;

    assert_true(arch_next_stub(&text, &offset, &stub));
    assert_int_equal(stub.jump, text.address + 12);
    assert_int_equal(stub.got_entry, ((uintptr_t)abis & ~0xfffUL) + 0xff8);
    assert_false(arch_next_stub(&text, &offset, &stub));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_displaced_instruction_keeps_its_operand_and_jumps_back),
        cmocka_unit_test(conditional_jumps_agree_with_the_cpu),
        cmocka_unit_test(jumps_test_the_right_bits_of_a_register),
        cmocka_unit_test(a_call_leaves_the_real_return_address),
        cmocka_unit_test(addresses_and_literals_are_those_of_the_original_place),
        cmocka_unit_test(what_cannot_be_moved_is_refused),
        cmocka_unit_test(a_stub_is_found_and_other_loads_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
