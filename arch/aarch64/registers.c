/* Registers of aarch64 threads, and of the 32-bit ARM threads that the same kernel runs.
 *
 * At a syscall's entry and exit stops, x7 reads as 0 or 1. The kernel puts the real value back
 * afterwards, whatever was written. */
#include "arch/aarch64/registers.h"

#include "arch/aarch64/encoding.h"
#include "proc/memory.h"
#include "proc/procfs.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

enum trait {
    IS_32_BIT = 1 << 0,
    NUMBER_CHANGED = 1 << 1,
    FIRST_ARGUMENT_CHANGED = 1 << 2,
    PREPARED = 1 << 3,    /* to run a syscall instruction next */
    INTERRUPTED = 1 << 4, /* as registers_read_interrupted shows them */
};

enum { NO_SYSCALL = -1, THUMB_STATE = 1 << 5, BRANCH_TYPE = 3 << 10 };

enum { ARM_SP = 13, ARM_PC = 15, ARM_STATE, ARM_WORDS = 18 };

enum { SET_SIZE = (PROCESSOR_STATE + 1) * sizeof(uint64_t) };

_Static_assert(sizeof(struct registers) > TRAITS * sizeof(uint64_t), "too small");

const size_t arch_red_zone = 0;
const size_t arch_instruction_alignment = INSTRUCTION_LENGTH;
const bool arch_restarts_before_signal_stop = true;

static bool has(const struct registers *registers, enum trait trait)
{
    return registers->words[TRAITS] & trait;
}

static size_t word_of_arm_register(size_t index)
{
    switch (index) {
    case ARM_SP:
        return STACK_POINTER;
    case ARM_PC:
        return PROGRAM_COUNTER;
    case ARM_STATE:
        return PROCESSOR_STATE;
    default:
        return index;
    }
}

static bool write_set(pid_t tid, uintptr_t set, const void *bytes, size_t size)
{
    return ptrace(PTRACE_SETREGSET, tid, set, &(struct iovec){(void *)bytes, size}) == 0;
}

static bool write_number(pid_t tid, int32_t number)
{
    return write_set(tid, NT_ARM_SYSTEM_CALL, &number, sizeof number);
}

bool registers_read(pid_t tid, struct registers *registers)
{
    struct iovec set = {registers->words, SET_SIZE};
    uint32_t narrow[ARM_WORDS];
    int32_t number;

    if (ptrace(PTRACE_GETREGSET, tid, (uintptr_t)NT_PRSTATUS, &set) != 0 ||
        ptrace(PTRACE_GETREGSET, tid, (uintptr_t)NT_ARM_SYSTEM_CALL,
               &(struct iovec){&number, sizeof number}) != 0)
        return false;
    registers->words[TRAITS] = set.iov_len == sizeof narrow ? IS_32_BIT : 0;
    if (has(registers, IS_32_BIT)) {
        memcpy(narrow, registers->words, sizeof narrow);
        for (size_t i = 0; i < ARM_WORDS; i++)
            registers->words[word_of_arm_register(i)] = narrow[i];
    }
    registers->words[SYSCALL_NUMBER] = (uint64_t)(int64_t)number;
    registers->words[FIRST_ARGUMENT] = registers->words[X0];
    return true;
}

/* No register set has the kernel's copy of x0. /proc shows it, but only for a thread with a
 * syscall number, which the signal code has by now taken away. */
static bool recall_first_argument(pid_t tid, int32_t number, uint64_t *argument)
{
    auto_buffer struct buffer line = {0};
    bool known = write_number(tid, number) && proc_read(tid, "syscall", &line);
    const char *space = known ? strchr(buffer_text(&line), ' ') : NULL;

    if (!write_number(tid, NO_SYSCALL) || !space)
        return false;
    *argument = strtoull(space, NULL, 16);
    return true;
}

/* All that is left of the call is a thread that stands on, or just after, an svc. */
bool registers_read_interrupted(pid_t tid, struct registers *registers)
{
    struct {
        uint32_t previous, next;
    } code = {0};
    uint64_t *words = registers->words;

    if (!registers_read(tid, registers) || has(registers, IS_32_BIT))
        return false;
    memory_read_some(tid, words[PROGRAM_COUNTER] - INSTRUCTION_LENGTH, &code, sizeof code);

    int32_t number = (int32_t)words[X8];
    words[SYSCALL_NUMBER] = (uint64_t)(int64_t)number;
    words[TRAITS] |= INTERRUPTED;
    if (number < 0)
        return false;
    if (!matches(code.next, SUPERVISOR_CALL))
        return matches(code.previous, SUPERVISOR_CALL) &&
               recall_first_argument(tid, number, &words[FIRST_ARGUMENT]);
    words[PROGRAM_COUNTER] += INSTRUCTION_LENGTH;
    registers_set_result(registers, -ERESTART_RESTARTBLOCK);
    return true;
}

static bool is_at_syscall_entry(pid_t tid)
{
    struct __ptrace_syscall_info info;

    return ptrace(PTRACE_GET_SYSCALL_INFO, tid, sizeof info, &info) > 0 &&
           (info.op == PTRACE_SYSCALL_INFO_ENTRY || info.op == PTRACE_SYSCALL_INFO_SECCOMP);
}

static bool write_general(pid_t tid, const struct registers *registers)
{
    uint32_t narrow[ARM_WORDS];

    if (!has(registers, IS_32_BIT))
        return write_set(tid, NT_PRSTATUS, registers->words, SET_SIZE);
    for (size_t i = 0; i < ARM_WORDS; i++)
        narrow[i] = (uint32_t)registers->words[word_of_arm_register(i)];
    return write_set(tid, NT_PRSTATUS, narrow, sizeof narrow);
}

static bool asks_for_restart(const struct registers *registers)
{
    int64_t result = (int64_t)registers->words[X0];

    return has(registers, INTERRUPTED) && registers_syscall_number(registers) >= 0 &&
           result == (int)result && is_restart_error((int)-result);
}

bool registers_write(pid_t tid, const struct registers *registers)
{
    struct registers written = *registers;

    if (asks_for_restart(&written))
        registers_rewind_syscall(&written);

    /* Once the call has run, x0 is its result, and no argument is left to change. */
    if (has(&written, FIRST_ARGUMENT_CHANGED) &&
        (has(&written, PREPARED) || is_at_syscall_entry(tid)))
        written.words[X0] = written.words[FIRST_ARGUMENT];
    return write_general(tid, &written) &&
           (!has(&written, NUMBER_CHANGED) ||
            write_number(tid, (int32_t)written.words[SYSCALL_NUMBER]));
}

bool registers_update(pid_t tid, const struct registers *former UNUSED,
                      const struct registers *registers)
{
    return registers_write(tid, registers);
}

remote_addr registers_pc(const struct registers *registers)
{
    return registers->words[PROGRAM_COUNTER];
}

/* After an indirect branch, guarded code would fault at anything but a landing pad. */
void registers_set_pc(struct registers *registers, remote_addr pc)
{
    registers->words[PROGRAM_COUNTER] = pc;
    if (!has(registers, IS_32_BIT))
        registers->words[PROCESSOR_STATE] &= ~(uint64_t)BRANCH_TYPE;
}

remote_addr registers_sp(const struct registers *registers)
{
    return registers->words[STACK_POINTER];
}

uint64_t registers_result(const struct registers *registers)
{
    return registers->words[X0];
}

void registers_set_result(struct registers *registers, int64_t result)
{
    registers->words[X0] = (uint64_t)result;
}

int64_t registers_syscall_number(const struct registers *registers)
{
    return (int32_t)registers->words[SYSCALL_NUMBER];
}

void registers_set_syscall_number(struct registers *registers, uint64_t number)
{
    registers->words[SYSCALL_NUMBER] = number;
    registers->words[TRAITS] |= NUMBER_CHANGED;
}

void registers_forget_syscall(struct registers *registers)
{
    registers_set_syscall_number(registers, (uint64_t)NO_SYSCALL);
}

/* The register that held the number still does. */
void registers_rewind_syscall(struct registers *registers)
{
    bool is_thumb = has(registers, IS_32_BIT) && (registers->words[PROCESSOR_STATE] & THUMB_STATE);

    registers_forget_syscall(registers);
    registers->words[PROGRAM_COUNTER] -= is_thumb ? INSTRUCTION_LENGTH / 2 : INSTRUCTION_LENGTH;
    registers->words[X0] = registers->words[FIRST_ARGUMENT];
    registers->words[TRAITS] |= PREPARED;
}

uint64_t registers_syscall_argument(const struct registers *registers, const struct abi *abi,
                                    size_t index)
{
    return extend(registers->words[index == 0 ? FIRST_ARGUMENT : index], abi->word_size, false);
}

void registers_set_syscall_argument(struct registers *registers, const struct abi *abi UNUSED,
                                    size_t index, uint64_t value)
{
    registers->words[index == 0 ? FIRST_ARGUMENT : index] = value;
    if (index == 0)
        registers->words[TRAITS] |= FIRST_ARGUMENT_CHANGED;
}

void registers_prepare_syscall(struct registers *registers, remote_addr pc, uint64_t number)
{
    registers_forget_syscall(registers);
    registers_set_pc(registers, pc);
    registers->words[X8] = number;
    registers->words[TRAITS] |= PREPARED;
}
