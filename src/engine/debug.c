/* Puts stops into words, for those who debug the engine. */
#include "engine/internal.h"

#include "desc/lookup.h"

#include <sys/wait.h>

static const char *event_name(int event)
{
    static const char *const names[] = {
        [PTRACE_EVENT_FORK] = "fork",   [PTRACE_EVENT_VFORK] = "vfork",
        [PTRACE_EVENT_CLONE] = "clone", [PTRACE_EVENT_EXEC] = "exec",
        [PTRACE_EVENT_EXIT] = "exit",   [PTRACE_EVENT_SECCOMP] = "seccomp",
    };

    return (size_t)event < COUNT_OF(names) && names[event] ? names[event] : "unknown";
}

static void describe(struct buffer *out, const struct task *task, int status)
{
    int signal = WIFSTOPPED(status) ? WSTOPSIG(status) : WTERMSIG(status);
    const char *name = signal_name((uint64_t)signal) ?: "a signal";

    if (WIFEXITED(status))
        buffer_add_format(out, "exited with %d", WEXITSTATUS(status));
    else if (WIFSIGNALED(status))
        buffer_add_format(out, "killed by %s", name);
    else if (signal == SYSCALL_STOP)
        buffer_add(out, task && task->in_syscall ? "syscall exit" : "syscall entry");
    else if (stop_event(status) == PTRACE_EVENT_STOP)
        buffer_add(out, signal == SIGTRAP ? "interrupt stop" : "group stop");
    else if (stop_event(status) != 0)
        buffer_add_format(out, "%s event", event_name(stop_event(status)));
    else
        buffer_add_format(out, "delivery of %s", name);
}

void engine_debug_stop(struct engine *engine, struct stop stop)
{
    const struct task *task = task_find(engine, stop.tid);
    auto_buffer struct buffer text = {0};

    buffer_add_format(&text, "[wait(0x%06x) = %d] ", stop.status, stop.tid);
    describe(&text, task, stop.status);
    buffer_add(&text, !task ? ", of a stranger" : task->shown ? "" : ", of a hidden task");
    engine->client->debug(engine->client, buffer_text(&text));
}
