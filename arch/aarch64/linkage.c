/* The calling convention and dynamic linking of aarch64. */
#include "arch/code.h"

#include "arch/aarch64/encoding.h"
#include "arch/aarch64/registers.h"
#include "proc/memory.h"
#include "proc/procfs.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

/* How every PLT stub begins, after its landing pad if it has one. */
#define STUB_PAGE PATTERN(0x9f00001f, 0x90000010) /* adrp x16, page */
#define STUB_LOAD PATTERN(0xffc003ff, 0xf9400211) /* ldr x17, [x16, offset] */

#define RETURN PATTERN(0xfffff000, 0xd65f0000)            /* ret, retaa, retab */
#define LOAD_SIGRETURN PATTERN(0xffffffff, 0xd2801168)    /* mov x8, 139 */
#define LOAD_STACK_LIMIT PATTERN(0xffffffff, 0xf9400b90)  /* ldr x16, [x28, 16] */
#define JUMP_IF_NOT_ABOVE PATTERN(0xff00001f, 0x54000009) /* b.ls */

enum { ARGUMENT_REGISTERS = 8, STUB_START = 2 * INSTRUCTION_LENGTH, LARGEST_FRAME = 64 << 10 };

/* The callee keeps its return address where it likes, if at all. So the witness is the caller's
 * own, in the record that the frame pointer points to. */
static void find_witness(struct call_frame *frame, pid_t tid, remote_addr frame_pointer)
{
    struct {
        uint64_t outer, return_address;
    } record;

    if (frame_pointer - frame->stack_pointer < LARGEST_FRAME &&
        memory_read(tid, frame_pointer, &record, sizeof record) &&
        (record.outer > frame_pointer || record.outer == 0)) {
        frame->witness_address = frame_pointer + sizeof record.outer;
        frame->witness = record.return_address;
    }
}

struct call_frame arch_enter_function(struct call *call, pid_t tid,
                                      const struct registers *registers)
{
    struct call_frame frame = {.return_address = registers->words[LINK_REGISTER],
                               .stack_pointer = registers_sp(registers)};

    call->register_count = ARGUMENT_REGISTERS;
    for (size_t i = 0; i < ARGUMENT_REGISTERS; i++)
        call->registers[i] = registers->words[X0 + i];
    call->stack_pointer = call->stack_arguments = frame.stack_pointer;
    find_witness(&frame, tid, registers->words[FRAME_POINTER]);
    return frame;
}

bool arch_returned_from(const struct abi *abi UNUSED, struct call_frame frame,
                        const struct registers *registers)
{
    return registers_sp(registers) == frame.stack_pointer;
}

uint64_t arch_function_result(const struct abi *abi UNUSED, const struct registers *registers)
{
    return registers->words[X0];
}

static bool read_register_set(pid_t tid, uintptr_t set, void *bytes, size_t size)
{
    return ptrace(PTRACE_GETREGSET, tid, set, &(struct iovec){bytes, size}) == 0;
}

bool arch_float_arguments(pid_t tid, uint64_t arguments[MAX_FLOAT_ARGUMENTS])
{
    uint64_t vectors[MAX_FLOAT_ARGUMENTS][2];

    if (!read_register_set(tid, NT_FPREGSET, vectors, sizeof vectors))
        return false;
    for (size_t i = 0; i < MAX_FLOAT_ARGUMENTS; i++)
        arguments[i] = vectors[i][0];
    return true;
}

bool arch_float_result(const struct abi *abi UNUSED, pid_t tid, struct float_result *result)
{
    uint64_t registers[MAX_FLOAT_ARGUMENTS];

    if (!arch_float_arguments(tid, registers))
        return false;
    memcpy(&result->narrow, registers, sizeof result->narrow);
    memcpy(&result->wide, registers, sizeof result->wide);
    return true;
}

remote_addr arch_thread_pointer(const struct abi *abi UNUSED, pid_t tid,
                                const struct registers *registers UNUSED)
{
    uint64_t pointer;

    return read_register_set(tid, NT_ARM_TLS, &pointer, sizeof pointer) ? pointer : 0;
}

/* They follow two words that the thread pointer points to. */
int64_t arch_executable_tls_offset(uint64_t size UNUSED, uint64_t alignment)
{
    return (int64_t)align_up(2 * sizeof(uint64_t), alignment);
}

/* mrs x0, tpidr_el0; sub x0, x0, offset; ret. */
bool arch_thread_offset_returned(const struct abi *abi UNUSED, struct code code, int64_t *offset)
{
    uint32_t words[3];

    memcpy(words, code.bytes, sizeof words);
    *offset = -(int64_t)field(words[1], 10, 12);
    return matches(words[0], PATTERN(0xffffffff, 0xd53bd040)) &&
           matches(words[1], PATTERN(0xffc003ff, 0xd1000000)) && matches(words[2], RETURN);
}

/* glibc xors with the second word of the random bytes that the kernel gave it. */
bool arch_read_jump_buffer(const struct call *call, pid_t tid,
                           const struct registers *registers UNUSED, struct landing *plain,
                           struct landing *unscrambled)
{
    enum { SAVED_PC = 11, SAVED_SP = 13 };
    uint64_t saved[SAVED_SP + 1], guard;

    if (!memory_read(tid, call->registers[0], saved, sizeof saved))
        return false;
    guard =
        memory_read_word(tid, proc_auxv(tid, sizeof guard, AT_RANDOM) + sizeof guard, sizeof guard);
    *plain = (struct landing){saved[SAVED_PC], saved[SAVED_SP]};
    *unscrambled = (struct landing){plain->pc ^ guard, plain->stack_pointer ^ guard};
    return true;
}

remote_addr arch_goroutine(const struct abi *abi UNUSED, const struct registers *registers)
{
    return registers->words[X0 + 28];
}

size_t arch_go_stack_check_length(const struct abi *abi UNUSED, struct code code)
{
    if (code.length < INSTRUCTION_LENGTH || !matches(word_at(code.bytes), LOAD_STACK_LIMIT))
        return 0;
    for (size_t at = 0; at + INSTRUCTION_LENGTH <= code.length; at += INSTRUCTION_LENGTH)
        if (matches(word_at(code.bytes + at), JUMP_IF_NOT_ABOVE))
            return at + INSTRUCTION_LENGTH;
    return 0;
}

bool arch_is_signal_return(const struct abi *abi UNUSED, struct code code)
{
    return code.length >= 2 * INSTRUCTION_LENGTH && matches(word_at(code.bytes), LOAD_SIGRETURN) &&
           matches(word_at(code.bytes + INSTRUCTION_LENGTH), SUPERVISOR_CALL);
}

enum got_use arch_got_use(const struct abi *abi UNUSED, uint32_t relocation_type)
{
    switch (relocation_type) {
    case R_AARCH64_JUMP_SLOT:
        return GOT_STUB;
    case R_AARCH64_GLOB_DAT:
        return GOT_ADDRESS;
    case R_AARCH64_IRELATIVE:
        return GOT_IFUNC;
    case R_AARCH64_TLS_TPREL:
        return GOT_THREAD_OFFSET;
    default:
        return GOT_OTHER;
    }
}

/* The breakpoint goes on the adrp, which needs no slot. */
bool arch_next_stub(const struct text *text, size_t *offset, struct stub *stub)
{
    for (size_t at = align_up(text->address + *offset, INSTRUCTION_LENGTH) - text->address;
         at + STUB_START <= text->size; at += INSTRUCTION_LENGTH) {
        uint32_t page = word_at(text->bytes + at);
        uint32_t load = word_at(text->bytes + at + INSTRUCTION_LENGTH);

        if (matches(page, STUB_PAGE) && matches(load, STUB_LOAD)) {
            stub->jump = text->address + at;
            stub->got_entry =
                computed_address(page, stub->jump) + field(load, 10, 12) * sizeof(uint64_t);
            *offset = at + STUB_START;
            return true;
        }
    }
    return false;
}

struct jumps arch_find_jumps(const struct text *function)
{
    struct jumps jumps = {0};
    bool returns = false, runs_on = true;

    for (size_t at = 0; at + INSTRUCTION_LENGTH <= function->size; at += INSTRUCTION_LENGTH) {
        uint32_t word = word_at(function->bytes + at);

        returns |= matches(word, RETURN);
        runs_on = !matches(word, CALL) && !matches(word, INDIRECT_CALL) && !matches(word, JUMP);
        jumps.indirect |= matches(word, INDIRECT_JUMP);
        if (is_direct_jump(word))
            jumps_add(&jumps, (int64_t)branch_target(word, at), function->size);
    }
    jumps.never_returns = !returns && !runs_on && !jumps.indirect && jumps.exit_count == 0;
    return jumps;
}

struct callee arch_find_callee(const struct text *text)
{
    if (text->size < INSTRUCTION_LENGTH)
        return (struct callee){0};

    size_t at = text->size - INSTRUCTION_LENGTH;
    uint32_t word = word_at(text->bytes + at);
    return (struct callee){.code =
                               matches(word, CALL) ? branch_target(word, text->address + at) : 0};
}
