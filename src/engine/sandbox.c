/* Where our seccomp filter meets what the program does: its own filters, which outrank ours, and
 * the things that it cannot do because of ours. */
#include "engine/internal.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define WAY_OUT "; --no-seccomp-bpf avoids this"

/* A filter of the program's can deny a call before ours sees it, so every call must stop. */
static void expect_own_filter(struct task *task)
{
    task->has_clean_past = false;
    if (!task->engine->filtered || task->own_filter)
        return;
    task->own_filter = true;
    if (!task->in_syscall)
        task_interrupt(task);
}

static void on_seccomp(struct task *task, bool strict, bool filter, bool all_threads)
{
    if (filter)
        expect_own_filter(task);
    if (filter && all_threads)
        map_each(struct task, other, &task->engine->tasks)
            if (other->thread.pid == task->thread.pid)
                expect_own_filter(other);
    if (strict && task->engine->filtered)
        engine_notice(task->engine,
                      "the program cannot enter strict seccomp mode under our filter" WAY_OUT);
}

static void on_ptrace(struct task *task, uint64_t request, pid_t target)
{
    struct engine *engine = task->engine;
    const struct task *traced = request == PTRACE_TRACEME ? task : NULL;

    if (request == PTRACE_ATTACH || request == PTRACE_SEIZE)
        traced = task_find(engine, target);
    if (traced && !traced->shown)
        engine_notice(engine, "the program cannot use ptrace on its children, since our seccomp "
                              "filter makes us trace them" WAY_OUT);
}

void sandbox_on_entry(struct task *task)
{
    const uint64_t *arguments = task->syscall.registers;
    enum duty duty = task_duty(task);

    if (duty == DUTY_SECCOMP) {
        /* libseccomp probes for features with calls that are meant to fail. */
        uint32_t operation = (uint32_t)arguments[0], flags = (uint32_t)arguments[1];
        on_seccomp(task, operation == SECCOMP_SET_MODE_STRICT && flags == 0,
                   operation == SECCOMP_SET_MODE_FILTER && arguments[2] != 0,
                   flags & SECCOMP_FILTER_FLAG_TSYNC);
    } else if (duty == DUTY_PRCTL && (int)arguments[0] == PR_SET_SECCOMP) {
        on_seccomp(task, arguments[1] == SECCOMP_MODE_STRICT,
                   arguments[1] == SECCOMP_MODE_FILTER && arguments[2] != 0, false);
    } else if (duty == DUTY_PTRACE && task->engine->filtered) {
        on_ptrace(task, arguments[0], (pid_t)arguments[1]);
    }
}

/* Where the kernel does not count filters, a harmless one hides any other. */
bool task_is_sandboxed(const struct task *task, const struct proc_status *status)
{
    if (!status->counts_filters && status->seccomp_filters > 0 && !task->has_clean_past)
        return true;
    return status->seccomp_filters > task->engine->harmless_filters;
}

static bool grants_privileges(const char *path)
{
    struct stat status;

    return (stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID))) ||
           getxattr(path, "security.capability", NULL, 0) > 0;
}

/* A program that is shown loses its privileges to any unprivileged tracer, filter or not. */
void sandbox_on_exec(struct task *task)
{
    if (task->shown || geteuid() == 0)
        return;

    auto_free char *link = proc_path(task->thread.tid, "exe");
    auto_buffer struct buffer name = {0};

    /* One that we may not even look at is execute-only, as set-uid programs often are. */
    if ((grants_privileges(link) || access(link, F_OK) != 0) &&
        proc_read_comm(task->thread.tid, &name))
        engine_notice(task->engine, "%s runs without any set-uid privileges %s", buffer_text(&name),
                      task_needs_tracer(task)
                          ? "because it shared code that we had changed; run trace as root"
                          : "under our seccomp filter" WAY_OUT);
}
