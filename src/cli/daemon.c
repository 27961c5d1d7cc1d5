#include "cli/daemon.h"

#include "cli/front.h"
#include "cli/message.h"

#include <sys/prctl.h>
#include <sys/wait.h>

static _Noreturn void await_tracer(const struct program *program, pid_t child, int channel)
{
    pid_t tracer;
    bool started = read(channel, &tracer, sizeof tracer) == sizeof tracer;

    waitpid(child, NULL, 0);
    signal(SIGCHLD, SIG_IGN); /* drops the child's, which is not for the program */
    if (!started)
        _exit(EXIT_FAILURE);

    /* Yama lets a process trace only its descendants, unless it is invited. */
    prctl(PR_SET_PTRACER, tracer, 0, 0, 0);
    if (write(channel, "", 1) != 1)
        _exit(EXIT_FAILURE);
    program_become(program, channel);
}

static _Noreturn void fail_to_start(void)
{
    message("cannot start the tracing process: %m");
    _exit(EXIT_FAILURE);
}

void daemon_split(const struct program *program, struct waiting_program *waiting)
{
    pid_t self = getpid(), child = -1;
    int ends[2];

    front_block_signals();
    if (!program_open_channel(ends) || (child = fork()) < 0)
        fail_to_start();
    close(ends[child > 0]);
    if (child > 0)
        await_tracer(program, child, ends[0]);
    *waiting = (struct waiting_program){self, ends[1]};
    front_restore_signals();
}

void daemon_detach(const struct waiting_program *waiting, enum daemon_mode mode)
{
    char invitation;

    front_block_signals();

    pid_t tracer = fork();
    if (tracer < 0)
        fail_to_start();
    if (tracer > 0)
        _exit(EXIT_SUCCESS);
    if (mode == DAEMON_OWN_SESSION)
        setsid();
    else if (mode == DAEMON_OWN_GROUP)
        setpgid(0, 0);

    tracer = getpid();
    if (write(waiting->channel, &tracer, sizeof tracer) != sizeof tracer ||
        read(waiting->channel, &invitation, 1) != 1)
        _exit(EXIT_FAILURE);
}
