/* The syscall ABIs of an arm64 kernel. */
#include "arch/aarch64/encoding.h"

#include "desc/lookup.h"

#include <linux/audit.h>

/* Nothing describes the calls of 32-bit ARM, so they are shown by number. */
static const struct abi arm = {
    .name = "arm", .audit_arch = AUDIT_ARCH_ARM, .elf_machine = EM_ARM, .word_size = 4};

const struct abi *arch_syscall_abi(uint32_t audit_arch)
{
    return abi_by_audit_arch(audit_arch) ?: &arm;
}

struct code arch_syscall_instruction(const struct abi *abi UNUSED)
{
    return code_of(&SUPERVISOR_CALL.bits, 1);
}

void arch_unwrap_syscall(struct call *call UNUSED, struct source *source UNUSED)
{
    /* No call stands in for others. */
}
