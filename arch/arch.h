/* What the rest of trace needs from a CPU. Each native architecture implements this for all the
 * ABIs that it can run. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "event/call.h"
#include "event/source.h"

#include <signal.h>

/* Registers of a stopped thread. */

struct registers {
    uint64_t words[40];
};

/* These fail when the thread has been killed. */
bool registers_read(pid_t tid, struct registers *registers) MUST_CHECK;
bool registers_write(pid_t tid, const struct registers *registers);

/* The same, but quicker when the thread still has the former ones and little has changed. */
bool registers_update(pid_t tid, const struct registers *former, const struct registers *registers);

/* At a signal or interrupt stop: reads the registers as they were at the exit stop of the syscall
 * that the thread is leaving, and fails if there is none. When they are written, a result that asks
 * for a restart gets one. */
bool registers_read_interrupted(pid_t tid, struct registers *registers) MUST_CHECK;

/* Whether the kernel has already forgotten the call at those stops, and rewound it if it is to
 * restart. If so, a thread that merely stands next to a syscall instruction passes for one that is
 * leaving it; any restart reads as ERESTART_RESTARTBLOCK; and one that we ask for goes ahead even
 * if a handler runs. */
extern const bool arch_restarts_before_signal_stop;

remote_addr registers_pc(const struct registers *registers);
void registers_set_pc(struct registers *registers, remote_addr pc);
remote_addr registers_sp(const struct registers *registers);

/* The result of a syscall or a function. */
uint64_t registers_result(const struct registers *registers);
void registers_set_result(struct registers *registers, int64_t result);

/* The syscall that the thread is in or returning from; negative if none. */
int64_t registers_syscall_number(const struct registers *registers);

/* At an entry stop: the kernel will make this call instead. */
void registers_set_syscall_number(struct registers *registers, uint64_t number);

/* At an entry stop the kernel will skip the call; at a later stop it will not restart it. */
void registers_forget_syscall(struct registers *registers);

/* At an entry stop: the call is skipped, and the thread will make it again. */
void registers_rewind_syscall(struct registers *registers);

uint64_t registers_syscall_argument(const struct registers *registers, const struct abi *abi,
                                    size_t index);
void registers_set_syscall_argument(struct registers *registers, const struct abi *abi,
                                    size_t index, uint64_t value);

/* Makes the thread run the syscall instruction at pc next, with this number. */
void registers_prepare_syscall(struct registers *registers, remote_addr pc, uint64_t number);

/* Bytes below the stack pointer that a function may be using. */
extern const size_t arch_red_zone;

struct code {
    uint8_t bytes[32];
    size_t length;
};

extern const size_t arch_instruction_alignment;

struct code arch_syscall_instruction(const struct abi *abi);

/* The ABI of a call. One that nothing describes has no syscalls, and the native ABI's index. */
const struct abi *arch_syscall_abi(uint32_t audit_arch);

/* Replaces a syscall that stands in for others with the
 * call that it means. One that cannot be read is left as it is. */
void arch_unwrap_syscall(struct call *call, struct source *source);

#endif
