/* Starts a program under trace.
 *
 * The process that is to become it waits on a channel until it has been seized, and is then sent
 * its seccomp filter. The engine learns how each later step went by watching its syscalls. */
#include "engine/internal.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <paths.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

struct go_ahead {
    bool is_untraced;      /* so a failure is to be sent back, as an errno */
    unsigned short length; /* of the filter; 0 for none */
    struct sock_filter code[BPF_MAXINSNS];
};

/* Without SPEC_ALLOW, some kernels slow a filtered program with speculation mitigations. */
static long load_filter(const struct sock_fprog *filter)
{
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, filter);
}

static void install_filter(const struct sock_fprog *filter)
{
    if (load_filter(filter) != 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        load_filter(filter);
}

/* A change of user leaves the inheritable ones, and under SECBIT_NO_SETUID_FIXUP all of them. */
static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};

    return syscall(SYS_capset, &header, none) == 0;
}

static bool become_user(const struct credentials *user)
{
    return setgroups(user->group_count, user->groups) == 0 &&
           setresgid(user->gid, user->gid, user->gid) == 0 &&
           setresuid(user->uid, user->uid, user->uid) == 0 &&
           (user->uid == 0 || drop_capabilities());
}

/* A script with no #! line is run by the shell, as the shell itself would have it. */
static void run_in_shell(const struct program *program)
{
    size_t count = 0;

    while (program->argv[count])
        count++;

    char *argv[count + 2];
    memcpy(argv + 1, program->argv, (count + 1) * sizeof *argv);
    argv[0] = _PATH_BSHELL;
    argv[1] = program->path;
    execve(argv[0], argv, program->environment);
}

void program_become(const struct program *program, int channel)
{
    struct go_ahead go;

    program->prepare();
    if (TEMP_FAILURE_RETRY(read(channel, &go, sizeof go)) <= 0)
        _exit(EXIT_FAILURE);

    /* While we are still root, the filter costs no set-uid program its privileges. */
    if (go.length > 0)
        install_filter(&(struct sock_fprog){go.length, go.code});
    if (!program->user || become_user(program->user))
        execve(program->path, program->argv, program->environment);
    if (errno == ENOEXEC && program->is_text)
        run_in_shell(program);
    if (go.is_untraced)
        send(channel, &errno, sizeof errno, MSG_NOSIGNAL);
    _exit(EXIT_FAILURE);
}

/* The exec closes the channel. */
struct error *program_release(const struct program *program, int channel)
{
    struct go_ahead go = {.is_untraced = true};
    int cause;

    if (send(channel, &go, offsetof(struct go_ahead, code), MSG_NOSIGNAL) < 0)
        return error_from_errno("cannot start %s", program->path);
    if (TEMP_FAILURE_RETRY(read(channel, &cause, sizeof cause)) != sizeof cause)
        return NULL;
    return error_new("cannot run %s: %s", program->path, strerror(cause));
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
    } else if (call->error != 0 && call->desc && (call->desc->classes & CLASS_CREDS) &&
               engine->launched->user && task_duty(task) == DUTY_NONE) {
        engine_notice(engine, "%s: %s", call->name, strerror(call->error));
    } else if (strcmp(call->name, "execve") == 0 && call->error != 0 &&
               !(call->error == ENOEXEC && engine->launched->is_text)) {
        engine_notice(engine, "exec: %s", strerror(call->error));
    }
}

static void prepare_filter(struct engine *engine, struct sock_fprog *filter)
{
    enum filter_mode mode = engine->options.filter;

    if (mode == FILTER_NEVER || engine->ignores_syscalls || engine->bypass ||
        syscall_set_is_full(&engine->options.syscalls))
        return;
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

static void prepare_go_ahead(struct engine *engine, struct go_ahead *go)
{
    struct sock_fprog filter = {0};

    prepare_filter(engine, &filter);
    go->length = filter.len <= BPF_MAXINSNS ? filter.len : 0;
    if (go->length > 0)
        memcpy(go->code, filter.filter, go->length * sizeof *go->code);
    free(filter.filter);
}

/* The process comes to its first stop while the filter is being built. */
struct error *engine_launch_in(struct engine *engine, const struct program *program, pid_t pid,
                               int channel)
{
    struct go_ahead go = {0};

    if (ptrace(PTRACE_SEIZE, pid, NULL, (uintptr_t)engine_ptrace_options(engine)) != 0)
        return refusal_explain(pid, errno, program->path);
    ptrace(PTRACE_INTERRUPT, pid, NULL, NULL);
    prepare_go_ahead(engine, &go);

    struct error *error = support_check_on(pid);
    if (error)
        return error;

    struct task *task = task_new(engine, pid, pid);
    engine->launched = program;
    engine->program = pid;
    task->before_exec = task->interrupted = task->has_clean_past = true;
    task_show(task, (struct task_origin){.cause = START_LAUNCHED}, 1);
    task_announce(task, (struct task_origin){.cause = START_LAUNCHED});
    if (send(channel, &go, offsetof(struct go_ahead, code[go.length]), MSG_NOSIGNAL) < 0)
        return error_from_errno("cannot start %s", program->path);
    return NULL;
}

bool program_open_channel(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
}

struct error *engine_launch(struct engine *engine, const struct program *program, pid_t *pid)
{
    int ends[2];

    if (!program_open_channel(ends))
        return error_from_errno("cannot start %s", program->path);

    auto_close int ours = ends[0], theirs = ends[1];
    *pid = fork();
    if (*pid == 0) {
        close(ours);
        program_become(program, theirs);
    }
    if (*pid < 0)
        return error_from_errno("cannot start %s", program->path);

    struct error *error = engine_launch_in(engine, program, *pid, ours);
    if (error && !task_find(engine, *pid)) {
        kill(*pid, SIGKILL);
        waitpid(*pid, NULL, 0);
    }
    return error;
}
