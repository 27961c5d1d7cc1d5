/* How a CPU's registers stand in a core file. */
#ifndef ARCH_CORE_H
#define ARCH_CORE_H

#include "arch/unwind.h"

/* The sets of PTRACE_GETREGSET that have notes of their own, beside the general one. Ends with 0.
 */
const uint32_t *arch_register_notes(const struct abi *abi);

/* Rearranges such a set as debuggers expect it, in the room that it has, and returns its size. */
size_t arch_normalize_register_note(uint32_t type, void *bytes, size_t size, size_t room);

/* The general set, as NT_PRSTATUS has it. */
size_t arch_register_set_size(const struct abi *abi);
struct registers arch_registers_from_set(const struct abi *abi, const void *set);
void arch_registers_to_set(const struct abi *abi, const struct registers *registers, void *set);

/* For a thread of which little more is known. The others are 0. */
struct registers arch_registers_at(const struct abi *abi, remote_addr pc, remote_addr sp);

/* The thread pointer, if this note of the thread has it; else 0. */
remote_addr arch_thread_pointer_in_note(const struct abi *abi, const struct registers *registers,
                                        uint32_t type, const void *bytes, size_t size);

/* Whether thread-local variables lie below that pointer. The C library's record of the thread is on
 * the other side. */
extern const bool arch_thread_locals_lie_below;

/* The syscall that a stop or a fatal signal woke the thread from, or -1. next: the code at its
 * program counter. */
int64_t arch_interrupted_syscall(const struct abi *abi, const struct registers *registers,
                                 struct code next);

/* By its DWARF number. */
const char *arch_register_name(const struct abi *abi, unsigned number);

#endif
