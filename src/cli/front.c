#include "cli/front.h"

#include "base/clock.h"
#include "cli/message.h"
#include "proc/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

/* timeout(1) signals twice in a row, which is not impatience. */
#define IMPATIENT_AFTER SECOND

struct verdict {
    int wait_status;
    int lingers;
};

static sigset_t original_mask;
static struct sigaction original_sigchld;
static uint64_t original_setxid[4]; /* as the kernel has it */

/* glibc's own, which its sigaction refuses. It takes a handler with our first thread, yet make and
 * other users of posix_spawn may have left it ignored. */
static void exchange_setxid_action(const void *action, void *former)
{
    syscall(SYS_rt_sigaction, __SIGRTMIN + 1, action, former, sizeof(uint64_t));
}

void front_block_signals(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &original_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_sigchld);
    exchange_setxid_action(NULL, original_setxid);
}

void front_restore_signals(void)
{
    sigaction(SIGCHLD, &original_sigchld, NULL);
    exchange_setxid_action(original_setxid, NULL);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

void front_ending_signals(sigset_t *signals)
{
    struct sigaction hangup;

    sigemptyset(signals);
    sigaddset(signals, SIGINT);
    sigaddset(signals, SIGTERM);
    sigaddset(signals, SIGQUIT);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* nohup */
        sigaddset(signals, SIGHUP);
}

void close_standard_file(int fd)
{
    auto_close int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (null >= 0 && null != fd)
        dup3(null, fd, O_CLOEXEC);
}

/* Every file of our own is close-on-exec, and none that we inherited can be. */
void close_inherited_files(void)
{
    pid_list fds = file_numbered_entries("/proc/self/fd");

    close_standard_file(STDIN_FILENO);
    close_standard_file(STDOUT_FILENO);
    vector_each(fd, &fds)
        if (*fd > STDERR_FILENO && fcntl(*fd, F_GETFD) == 0)
            close(*fd);
    vector_free(&fds);
}

/* Lets a blocked signal take its default action, now. */
static void suffer(int signal_number)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, signal_number);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
}

static _Noreturn void end_as(int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        /* Our core would overwrite the program's. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(wait_status), SIG_DFL);
        suffer(WTERMSIG(wait_status));
    }
    _exit(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
}

static void tell(pid_t tracer, int signal_number, bool value)
{
    sigqueue(tracer, signal_number, (union sigval){.sival_int = value});
}

static void relay(pid_t tracer, const struct signalfd_siginfo *received)
{
    int signal_number = (int)received->ssi_signo;

    if (signal_number == SIGTSTP) {
        tell(tracer, SIGNAL_FRONT_SUSPENDED, true);
        suffer(SIGTSTP);
        tell(tracer, SIGNAL_FRONT_SUSPENDED, false);
    } else {
        /* The terminal signals our whole group, and so a launched program too. */
        tell(tracer, signal_number, received->ssi_code != SI_KERNEL);
    }
}

static _Noreturn void conclude(pid_t tracer, int channel, pid_t reader)
{
    struct verdict verdict = {0};
    bool told = read(channel, &verdict, sizeof verdict) == sizeof verdict;
    int status = 0;

    if (!verdict.lingers)
        waitpid(tracer, &status, 0);
    if (reader != 0) {
        closefrom(STDERR_FILENO + 1); /* our copy of its pipe */
        waitpid(reader, NULL, 0);
    }
    if (told && status == 0)
        end_as(verdict.wait_status);
    if (WIFSIGNALED(status))
        message("the tracing process was killed by signal %d", WTERMSIG(status));
    _exit(EXIT_FAILURE);
}

static _Noreturn void run_front(pid_t tracer, int channel, enum interruption interruption,
                                pid_t reader)
{
    nanoseconds first_request = 0;
    sigset_t relayed;

    front_ending_signals(&relayed);
    sigaddset(&relayed, SIGTSTP);
    sigorset(&original_mask, &original_mask, &relayed);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    close_inherited_files();

    struct pollfd watched[] = {{channel, POLLIN, 0},
                               {signalfd(-1, &relayed, SFD_CLOEXEC), POLLIN, 0}};
    for (;;) {
        struct signalfd_siginfo received;

        if (poll(watched, COUNT_OF(watched), -1) > 0 && watched[0].revents)
            conclude(tracer, channel, reader);
        if (!watched[1].revents || read(watched[1].fd, &received, sizeof received) <= 0)
            continue;

        bool suspends = received.ssi_signo == SIGTSTP;
        if (interruption >= (suspends ? INTERRUPTION_IGNORED_WITH_STOP : INTERRUPTION_IGNORED))
            continue;
        if (!suspends) {
            /* A second request means that the output is stuck. */
            first_request = first_request ?: clock_now();
            if (interruption == INTERRUPTION_KILLS || clock_now() - first_request > IMPATIENT_AFTER)
                end_as(W_EXITCODE(0, (int)received.ssi_signo));
        }
        relay(tracer, &received);
    }
}

void front_split(struct front *front, enum interruption interruption, pid_t reader)
{
    pid_t self = getpid(), tracer = -1;
    int ends[2];

    front_block_signals();
    if (pipe2(ends, O_CLOEXEC) != 0 || (tracer = fork()) < 0) {
        message("cannot start the tracing process: %m");
        exit(EXIT_FAILURE);
    }
    close(ends[tracer > 0 ? 1 : 0]);
    if (tracer > 0)
        run_front(tracer, ends[0], interruption, reader);

    front->channel = ends[1];
    prctl(PR_SET_PDEATHSIG, SIGNAL_FRONT_DIED);
    if (getppid() != self)
        _exit(EXIT_FAILURE);
}

void front_release(struct front *front, int wait_status, bool lingers)
{
    struct verdict verdict = {wait_status, lingers};

    /* The front may be gone already. */
    (void)!write(front->channel, &verdict, sizeof verdict);
    close(front->channel);
}
