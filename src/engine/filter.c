/* Builds the seccomp filter that lets unselected syscalls run without a stop.
 *
 * Tracing is the default action, and the unselected calls are allowed one by one: libseccomp
 * refuses numbers that it does not know, and those are then merely slow, never missed. */
#include "engine/internal.h"

#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool needs_stop(const struct engine *engine, const struct abi *abi,
                       const struct call_desc *desc)
{
    enum duty duty = engine->duties[abi->index][desc->index];

    if (duty != DUTY_NONE && duty != DUTY_RESTART_SYSCALL)
        return true;
    for (size_t i = 0; i < desc->subcall_count; i++)
        if (desc->subcalls[i] && needs_stop(engine, abi, desc->subcalls[i]))
            return true;
    return syscall_set_has(&engine->options.syscalls, abi, desc);
}

/* libseccomp takes native numbers, or its own for calls that the native ABI lacks. For a call that
 * can also be reached through a multiplexer, it allows that route too. */
static void allow(scmp_filter_ctx filter, const struct abi *abi, const struct call_desc *desc,
                  size_t number)
{
    int known_as = abi == abis ? (int)number : seccomp_syscall_resolve_name(desc->name);

    if (known_as != __NR_SCMP_ERROR)
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, known_as, 0);
}

static scmp_filter_ctx filter_for(const struct engine *engine, const struct abi *abi)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_TRACE(FILTER_COOKIE));

    if (!filter)
        return NULL;
    if (seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRACE(FILTER_COOKIE)) != 0 ||
        (abi != abis && (seccomp_arch_add(filter, abi->audit_arch) != 0 ||
                         seccomp_arch_remove(filter, SCMP_ARCH_NATIVE) != 0))) {
        seccomp_release(filter);
        return NULL;
    }
    for (size_t number = 0; number < abi->number_count; number++) {
        const struct call_desc *desc = abi->by_number[number];
        if (desc && !needs_stop(engine, abi, desc))
            allow(filter, abi, desc, number);
    }
    return filter;
}

static struct error *export_filter(scmp_filter_ctx filter, struct sock_fprog *program)
{
    auto_close int fd = memfd_create("filter", MFD_CLOEXEC);
    struct stat status;

    if (fd < 0 || (errno = -seccomp_export_bpf(filter, fd)) != 0 || fstat(fd, &status) != 0)
        return error_from_errno("cannot build a seccomp filter");

    auto_free struct sock_filter *code = xcalloc((size_t)status.st_size, 1);
    if (pread(fd, code, (size_t)status.st_size, 0) != status.st_size)
        return error_from_errno("cannot build a seccomp filter");
    *program = (struct sock_fprog){(unsigned short)(status.st_size / (off_t)sizeof *code), code};
    code = NULL;
    return NULL;
}

struct error *filter_compile(const struct engine *engine, struct sock_fprog *program)
{
    scmp_filter_ctx filter = filter_for(engine, abis);

    if (!filter)
        return error_new("cannot build a seccomp filter: this kernel cannot trace through one");

    /* An ABI that is left out has all its calls traced. */
    for (size_t i = 1; i < abi_count; i++) {
        scmp_filter_ctx other = filter_for(engine, &abis[i]);
        if (other && seccomp_merge(filter, other) != 0)
            seccomp_release(other);
    }
    struct error *error = export_filter(filter, program);
    seccomp_release(filter);
    return error;
}
