/* Explains why the kernel will not let us trace, by the checks that ptrace(2) lists. */
#include "engine/internal.h"

#include "proc/stat.h"

#include <errno.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/syscall.h>

static int yama_scope(void)
{
    auto_buffer struct buffer text = {0};

    file_read("/proc/sys/kernel/yama/ptrace_scope", &text);
    return (int)strtol(buffer_text(&text), NULL, 10);
}

static bool may_trace_anything(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

    return syscall(SYS_capget, &header, data) == 0 &&
           (data[CAP_TO_INDEX(CAP_SYS_PTRACE)].effective & CAP_TO_MASK(CAP_SYS_PTRACE));
}

/* The kernel itself would answer that there is no such process. */
static bool is_ptrace_filtered(void)
{
    return ptrace(PTRACE_SEIZE, -1, NULL, NULL) != 0 && errno != ESRCH;
}

/* That takes the same ids and capabilities as tracing does, but Yama has no say. */
static bool may_look_into(pid_t tid)
{
    auto_buffer struct buffer path = {0};

    return proc_read_link(tid, "exe", &path) || errno != EACCES;
}

static void add_tracer(struct buffer *out, pid_t tid)
{
    struct proc_status status;
    pid_t pid = proc_read_status(tid, &status) ? status.pid : tid;

    buffer_add(out, "already traced by ");
    if (!proc_read_comm(pid, out))
        buffer_add(out, "another process");
    buffer_add_format(out, " (pid %d)", pid);
}

static void add_owner(struct buffer *out, uid_t uid)
{
    const struct passwd *user = getpwuid(uid);

    if (user)
        buffer_add_format(out, "it belongs to another user, %s", user->pw_name);
    else
        buffer_add_format(out, "it belongs to another user, uid %u", uid);
    buffer_add(out, geteuid() == 0 ? ", and we lack the capability CAP_SYS_PTRACE"
                                   : "; run trace as that user or as root");
}

static void add_missing_right(struct buffer *out, pid_t tid, const struct proc_status *status)
{
    int scope = yama_scope();

    if (status->uid != getuid() || status->effective_uid != getuid())
        add_owner(out, status->uid != getuid() ? status->uid : status->effective_uid);
    else if (status->gid != getgid())
        buffer_add_format(out, "its group is %u, and ours %u; run trace in that group or as root",
                          status->gid, getgid());
    else if (!may_look_into(tid))
        buffer_add(out, "it is privileged or not dumpable, and we lack the capability "
                        "CAP_SYS_PTRACE");
    else if (scope > 0)
        buffer_add_format(out, "kernel.yama.ptrace_scope is %d; run trace as root, or set it to 0",
                          scope);
}

/* Adds nothing if no cause is in sight. */
static void add_cause(struct buffer *out, pid_t tid)
{
    struct proc_status status;

    if (is_ptrace_filtered())
        buffer_add(out, "a seccomp profile forbids ptrace; in a container, add the capability "
                        "SYS_PTRACE");
    else if (!proc_read_status(tid, &status))
        buffer_add(out, proc_is_hidden(tid) ? PROC_HIDDEN_CAUSE : "it has exited");
    else if (status.tracer != 0)
        add_tracer(out, status.tracer);
    else if (proc_has_exited(&status))
        buffer_add(out, "it has exited, and is a zombie");
    else if (proc_is_kernel_thread(tid))
        buffer_add(out, "it is a kernel thread");
    else if (yama_scope() >= 3)
        buffer_add(out, "kernel.yama.ptrace_scope is 3, which forbids all tracing until a reboot");
    else if (!may_trace_anything())
        add_missing_right(out, tid, &status);
    else if (!may_look_into(tid))
        buffer_add(out, "it is outside our user namespace, or a security module guards it");
}

bool refusal_may_be_logged(void)
{
    return yama_scope() > 0 && !may_trace_anything();
}

struct error *refusal_explain(pid_t tid, int error, const char *launched_path)
{
    auto_buffer struct buffer cause = {0};
    struct error *refusal =
        launched_path ? error_new("cannot trace %s: %s", launched_path, strerror(error))
                      : error_new("attach: ptrace(PTRACE_SEIZE, %d): %s", tid, strerror(error));

    if (error == ESRCH)
        return refusal;
    add_cause(&cause, tid);
    return error_suggest(
        refusal, "%s", cause.length > 0 ? buffer_text(&cause) : "a security module forbids ptrace");
}
