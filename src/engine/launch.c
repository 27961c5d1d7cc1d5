/* Starts a program under trace. */
#include "engine/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <paths.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* Without SPEC_ALLOW, some kernels slow a filtered program with speculation mitigations. */
static long install_filter(const struct sock_fprog *filter)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, filter);
}

/* The engine learns how each step went by watching its syscalls. */
static _Noreturn void become_program(const struct program *program, const struct sock_fprog *filter,
                                     char **shell_argv, int go)
{
    char byte;

    program->prepare();
    if (TEMP_FAILURE_RETRY(read(go, &byte, 1)) != 1)
        _exit(EXIT_FAILURE);
    if (filter->filter && install_filter(filter) != 0 && errno == EACCES &&
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        install_filter(filter);
    execv(program->path, program->argv);
    if (errno == ENOEXEC && shell_argv)
        execv(_PATH_BSHELL, shell_argv);
    _exit(EXIT_FAILURE);
}

void launch_on_exit(struct task *task)
{
    struct engine *engine = task->engine;
    const struct call *call = &task->syscall;

    if (task_duty(task) == DUTY_SECCOMP && call->error == 0) {
        engine->filtered = true;
        engine->harmless_filters++;
        ptrace_request(PTRACE_SETOPTIONS, task, engine_ptrace_options(engine));
    } else if (task_duty(task) == DUTY_SECCOMP && call->error != EACCES &&
               engine->options.filter == FILTER_REQUESTED) {
        engine_notice(engine, "cannot install a seccomp filter: %s", strerror(call->error));
    } else if (strcmp(call->name, "execve") == 0 && call->error != 0 &&
               !(call->error == ENOEXEC && engine->program_is_text)) {
        engine_notice(engine, "cannot run %s: %s", engine->program_path, strerror(call->error));
    }
}

static void prepare_filter(struct engine *engine, struct sock_fprog *filter)
{
    enum filter_mode mode = engine->options.filter;

    if (mode == FILTER_NEVER || syscall_set_is_full(&engine->options.syscalls))
        return;
    if (engine->tasks.count > 0) {
        if (mode == FILTER_REQUESTED)
            engine_notice(engine, "no seccomp filter is used together with -p");
        return;
    }
    if (engine->harmless_filters > 0) {
        if (mode == FILTER_AUTOMATIC)
            return;
        engine_notice(engine, "calls that the inherited seccomp filter denies will not be seen");
    }
    struct error *error = filter_compile(engine, filter);
    if (error && mode == FILTER_REQUESTED)
        engine_notice(engine, "%s", error->message);
    error_free(error);
}

/* A script with no #! line is run by the shell, as the shell itself would have it. */
static char **shell_arguments(const struct program *program)
{
    size_t count = 0;

    while (program->argv[count])
        count++;

    char **argv = xcalloc(count + 2, sizeof(char *));
    memcpy(argv + 1, program->argv, count * sizeof(char *));
    argv[0] = _PATH_BSHELL;
    argv[1] = program->path;
    return argv;
}

static struct error *seize_child(struct engine *engine, pid_t pid)
{
    if (ptrace(PTRACE_SEIZE, pid, NULL, (uintptr_t)engine_ptrace_options(engine)) != 0) {
        struct error *error = attach_refusal(pid, errno, engine->program_path);
        kill(pid, SIGKILL);
        waitpid(pid, NULL, 0);
        return error;
    }

    struct task *task = task_new(engine, pid, pid);
    engine->program = pid;
    task->before_exec = true;
    task_interrupt(task);
    task_show(task, START_LAUNCHED, 1);
    if (engine->extension)
        engine->extension->task_started(engine->extension, task,
                                        (struct origin){.cause = START_LAUNCHED});
    return NULL;
}

struct error *engine_launch(struct engine *engine, const struct program *program, pid_t *pid)
{
    struct sock_fprog filter = {0};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_from_errno("cannot start %s", program->path);
    auto_close int reader = ends[0], writer = ends[1];
    auto_free char **shell_argv = program->is_text ? shell_arguments(program) : NULL;

    engine->program_path = program->path;
    engine->program_is_text = program->is_text;
    prepare_filter(engine, &filter);
    *pid = fork();
    if (*pid == 0) {
        close(writer);
        become_program(program, &filter, shell_argv, reader);
    }
    free(filter.filter);
    if (*pid < 0)
        return error_from_errno("cannot start %s", program->path);

    struct error *error = seize_child(engine, *pid);
    if (!error && write(writer, "", 1) != 1)
        error = error_from_errno("cannot start %s", program->path);
    return error;
}
