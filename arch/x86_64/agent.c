#include "arch/x86_64/agent.h"

#include "arch/x86_64/registers.h"
#include "base/text.h"
#include "proc/files.h"

#include <asm/hwcap2.h>
#include <cpuid.h>
#include <sys/auxv.h>

enum { TRAP_FLAG = 1 << 8 };

_Static_assert(FRAME_RDI == RDI && FRAME_FLAGS == EFLAGS && FRAME_RSP == RSP, "as in ptrace");

__asm__(".section .rodata\n"
        ".globl agent_image, agent_image_size\n"
        ".p2align 4\n"
        "agent_image: .incbin \"agent.bin\"\n"
        "1: .p2align 2\n"
        "agent_image_size: .long 1b - agent_image\n"
        ".previous");

/* The kernel takes a counter off this list when it finds that the CPUs disagree. */
static bool has_steady_counter(void)
{
    enum { POWER_LEAF = 0x80000007, INVARIANT_COUNTER = 1 << 8 };
    auto_buffer struct buffer sources = {0};
    unsigned a, b, c, d;

    if (file_read("/sys/devices/system/clocksource/clocksource0/available_clocksource", &sources))
        return starts_with(buffer_text(&sources), "tsc") || strstr(sources.bytes, " tsc");
    return __get_cpuid(POWER_LEAF, &a, &b, &c, &d) && (d & INVARIANT_COUNTER);
}

const char *agent_obstacle(void)
{
    if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE))
        return "it needs Linux 6.4 or later, with the CPU's FSGSBASE instructions turned on";
    return has_steady_counter() ? NULL : "the CPU has no steady time stamp counter";
}

uint64_t agent_ticks(void)
{
    __builtin_ia32_lfence();
    uint64_t ticks = __builtin_ia32_rdtsc();
    __builtin_ia32_lfence();
    return ticks;
}

bool agent_suits(const struct registers *registers)
{
    enum { CODE_SEGMENT_64 = 0x33 };

    return registers->words[CS] == CODE_SEGMENT_64;
}

/* A thread that is taken out would leave the agent's calls on a shadow stack. */
bool agent_disturbs(const char *status)
{
    const char *features = file_field(status, "x86_Thread_features");

    return memmem(features, strcspn(features, "\n"), "shstk", strlen("shstk"));
}

void agent_prepare_frame(struct agent_frame *frame, remote_addr agent, remote_addr lifeline)
{
    frame->words[FRAME_ENTRANCE] = agent + agent_image.entrance;
    frame->words[FRAME_LIFELINE] = lifeline;
}

bool agent_was_dispatched(const struct registers *registers)
{
    return registers_syscall_number(registers) >= 0 &&
           registers->words[RAX] == registers->words[ORIG_RAX];
}

bool agent_bind(struct registers *registers, remote_addr frame)
{
    uint64_t *words = registers->words;

    if (words[GS_BASE] != 0 || words[GS] != 0 || !agent_suits(registers) ||
        (words[EFLAGS] & TRAP_FLAG))
        return false;
    if (agent_was_dispatched(registers)) /* it only happens to have returned its number */
        registers_forget_syscall(registers);
    words[GS_BASE] = frame + FRAME_TAG;
    return true;
}

void agent_unbind(struct registers *registers, remote_addr frame)
{
    if (registers->words[GS_BASE] == frame + FRAME_TAG)
        registers->words[GS_BASE] = 0;
}

void agent_send_in(struct registers *registers, struct agent_frame *frame, remote_addr agent)
{
    uint64_t *words = registers->words;

    frame->words[FRAME_STAGE] = STAGE_SYSCALL;
    words[R11] = words[GS_BASE];
    words[RCX] = words[RIP] + SYSCALL_LENGTH;
    words[RIP] = agent + agent_image.entrance;
}

/* Leaves the origin in rcx. */
static void restore_registers(uint64_t *words, const struct agent_frame *frame, uint64_t offset)
{
    if (offset >= agent_image.entrance && offset < agent_image.registers_saved)
        return;
    memcpy(words, frame->words, (FRAME_RDI + 1) * sizeof *words);
    words[RCX] = frame->words[FRAME_ORIGIN];
    words[RSP] = frame->words[FRAME_RSP];
    if (offset < agent_image.entrance || offset >= agent_image.flags_saved)
        words[EFLAGS] = frame->words[FRAME_FLAGS];
}

struct agent_visit agent_take_out(struct registers *registers, const struct agent_frame *frame,
                                  remote_addr agent)
{
    uint64_t *words = registers->words;
    uint64_t offset = words[RIP] - agent, stage = frame->words[FRAME_STAGE];
    uint64_t number = frame->words[FRAME_NUMBER], live = words[RAX];
    bool has_live_result = offset >= agent_image.syscall_end && offset < agent_image.result_saved;
    struct agent_visit visit = {.stage = VISIT_BEFORE_SYSCALL,
                                .is_marked = stage & STAGE_MARK,
                                .is_in_kernel = offset == agent_image.syscall_end &&
                                                registers_syscall_number(registers) >= 0};

    /* After a wake-up that needed no stop, the kernel is about to go on with a sleep. */
    bool is_resuming = offset == agent_image.syscall && live != number;

    restore_registers(words, frame, offset);
    words[RIP] = words[RCX];
    words[R11] = words[EFLAGS];
    if ((uint8_t)stage == STAGE_HOOK) {
        visit.stage = VISIT_HOOK;
        registers_forget_syscall(registers);
    } else if (has_live_result || is_resuming || (uint8_t)stage == STAGE_RETURNED) {
        visit.stage = VISIT_AFTER_SYSCALL;
        words[RAX] = is_resuming       ? (uint64_t)-ERESTART_RESTARTBLOCK
                     : has_live_result ? live
                                       : words[RAX];
        words[ORIG_RAX] = number;
    } else {
        registers_prepare_syscall(registers, words[RCX] - SYSCALL_LENGTH, words[RAX]);
    }
    return visit;
}

void agent_registers_at_return(struct registers *registers, remote_addr stack_pointer,
                               uint64_t result)
{
    clear_memory(registers, sizeof *registers);
    registers->words[RSP] = stack_pointer;
    registers->words[RAX] = result;
}
