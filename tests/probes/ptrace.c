/* ptrace. */
#include "fill.h"

#include <elf.h>
#include <linux/audit.h>
#include <linux/ptrace.h>
#include <sys/uio.h>

enum { NOBODY = -1, FIRST_NEW_REQUEST = 0x4200 };

static void probe_request(int request)
{
    PROBE(-ESRCH, SYS_ptrace, request, DIRTY(NOBODY), 8, 9);
    PROBE(0, SYS_ptrace, request, NOBODY, 0, 0);
}

static void probe_signals(void)
{
    const void *zeros = filled(ZEROS, 256), *set = filled(DISTINCT, 8);

    PROBE(0, SYS_ptrace, PTRACE_GETSIGINFO, NOBODY, 0, zeros);
    PROBE(0, SYS_ptrace, PTRACE_SETSIGINFO, NOBODY, 0, zeros);
    PROBE(2, SYS_ptrace, PTRACE_PEEKSIGINFO, NOBODY, filled(DISTINCT, 16), zeros);
    PROBE(0, SYS_ptrace, PTRACE_GETSIGMASK, NOBODY, 8, set);
    PROBE(0, SYS_ptrace, PTRACE_SETSIGMASK, NOBODY, 8, set);
}

static void probe_syscall_info(void)
{
    for (uint8_t op = 0; op <= 4; op++) {
        struct ptrace_syscall_info info = {
            .op = op, .arch = AUDIT_ARCH_X86_64, .stack_pointer = 0x7000, .entry = {1, {2, 3}}};

        for (size_t size = 0; size <= sizeof info; size++) {
            PROBE(size, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, NOBODY, sizeof info, &info);
            PROBE(sizeof info, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, NOBODY, size, &info);
        }
        info.exit.rval = op == PTRACE_SYSCALL_INFO_EXIT ? -ENOENT : 1LL << 32 | 1;
        PROBE(sizeof info, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, NOBODY, sizeof info, &info);
    }
}

static void probe_seccomp_metadata(void)
{
    const uint64_t metadata[] = {3, 2};

    for (size_t size = 0; size <= 20; size += 4) {
        PROBE(size, SYS_ptrace, PTRACE_SECCOMP_GET_METADATA, NOBODY, 16, metadata);
        PROBE(-EINVAL, SYS_ptrace, PTRACE_SECCOMP_GET_METADATA, NOBODY, size, metadata);
        PROBE(16, SYS_ptrace, PTRACE_SECCOMP_GET_METADATA, NOBODY, 16, filled(DISTINCT, size));
    }
}

static void probe_register_set(int set, void *registers)
{
    static const size_t sizes[] = {0,   4,   7,   8,   28,  32,  40,  68,  72,  108, 112, 160, 168,
                                   216, 224, 248, 256, 272, 280, 416, 424, 512, 516, 520, 528, 536};

    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct iovec buffer = {registers, sizes[i]};

        PROBE(0, SYS_ptrace, PTRACE_SETREGSET, NOBODY, set, &buffer);
        PROBE(0, SYS_ptrace, PTRACE_GETREGSET, NOBODY, set, &buffer);
        during_next_probe(&buffer.iov_len, &(size_t){16}, sizeof(size_t));
        PROBE(i % 2 ? -ESRCH : 0, SYS_ptrace, PTRACE_GETREGSET, NOBODY, set, &buffer);
    }
}

static void probe_registers(void)
{
    void *registers = filled(DISTINCT, 536);

    for (int request = PTRACE_CONT; request <= 34; request++) {
        probe_request(request);
        PROBE(0, SYS_ptrace, request, NOBODY, 0, registers);
    }
    for (int set = NT_PRSTATUS; set <= NT_PRPSINFO; set++)
        probe_register_set(set, registers);
#ifndef __i386__ /* the oracles name its offsets after the registers of x86_64 */
    for (int offset = 0; offset <= 920; offset += 4)
        PROBE(0, SYS_ptrace, PTRACE_PEEKUSR, NOBODY, offset, registers);
#endif
}

void probes(void)
{
    for (int request = FIRST_NEW_REQUEST; request <= FIRST_NEW_REQUEST + 19; request++)
        probe_request(request);
    PROBE(0, SYS_ptrace, PTRACE_SEIZE, NOBODY, 0, -1L);
    PROBE(0, SYS_ptrace, PTRACE_PEEKDATA, NOBODY, 0x1000, filled(DISTINCT, 8));
    PROBE(0, SYS_ptrace, PTRACE_GETEVENTMSG, NOBODY, 0, filled(DISTINCT, 8));
    probe_signals();
    probe_syscall_info();
    probe_seccomp_metadata();
    probe_registers();
}
