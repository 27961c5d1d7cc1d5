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

        PROBE(sizeof info, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, NOBODY, sizeof info, &info);
        PROBE(sizeof info, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, NOBODY, 24, &info);
        info.exit.rval = op == PTRACE_SYSCALL_INFO_EXIT ? -ENOENT : 0;
        PROBE(sizeof info, SYS_ptrace, PTRACE_GET_SYSCALL_INFO, NOBODY, sizeof info, &info);
    }
}

#ifdef __x86_64__
static void probe_registers(void)
{
    void *registers = filled(DISTINCT, 512);

    for (int request = 0; request <= 34; request++)
        probe_request(request);
    for (int request = PTRACE_GETREGS; request <= PTRACE_SETFPREGS; request++)
        PROBE(0, SYS_ptrace, request, NOBODY, 0, registers);
    for (int offset = 0; offset <= 920; offset += 4)
        PROBE(0, SYS_ptrace, PTRACE_PEEKUSR, NOBODY, offset, registers);
    for (size_t size = 16; size <= 216; size += 100) {
        struct iovec buffer = {registers, size};

        PROBE(0, SYS_ptrace, PTRACE_GETREGSET, NOBODY, NT_PRSTATUS, &buffer);
        PROBE(-ESRCH, SYS_ptrace, PTRACE_GETREGSET, NOBODY, NT_PRSTATUS, &buffer);
        PROBE(0, SYS_ptrace, PTRACE_SETREGSET, NOBODY, NT_PRSTATUS, &buffer);
        PROBE(0, SYS_ptrace, PTRACE_SETREGSET, NOBODY, NT_X86_XSTATE, &buffer);
    }
}
#endif

void probes(void)
{
    for (int request = FIRST_NEW_REQUEST; request <= FIRST_NEW_REQUEST + 19; request++)
        probe_request(request);
    PROBE(0, SYS_ptrace, PTRACE_SEIZE, NOBODY, 0, -1L);
    PROBE(0, SYS_ptrace, PTRACE_PEEKDATA, NOBODY, 0x1000, filled(DISTINCT, 8));
    PROBE(0, SYS_ptrace, PTRACE_GETEVENTMSG, NOBODY, 0, filled(DISTINCT, 8));
    probe_signals();
    probe_syscall_info();
#ifdef __x86_64__ /* the registers of i386 are not described */
    probe_registers();
#endif
}
