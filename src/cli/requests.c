#include "cli/requests.h"

#include "cli/front.h"
#include "engine/wakeup.h"

#include <errno.h>
#include <sys/stat.h>

struct requests requests;

/* Once the front is gone, nobody could end a wait for a reader that has stopped reading. So, as
 * with any process that is killed, no more comes out; but a file is finished. */
static void cut_off(int fd)
{
    struct stat file;

    if (fstat(fd, &file) == 0 && !S_ISREG(file.st_mode))
        close_standard_file(fd);
}

static void on_request(int signal_number, siginfo_t *info, void *context UNUSED)
{
    bool value = info->si_code == SI_QUEUE && info->si_value.sival_int;
    int saved_errno = errno;

    if (signal_number == SIGNAL_FRONT_DIED) {
        cut_off(STDERR_FILENO);
        if (requests.log != 0)
            cut_off(requests.log);
    }
    if (signal_number == SIGNAL_FRONT_SUSPENDED) {
        requests.suspended = value;
    } else if (requests.ending_signal == 0) {
        requests.ending_signal = signal_number;
        if (value && requests.program)
            kill(requests.program, signal_number);
    }
    requests.impatient = true;
    wakeup_now();
    errno = saved_errno;
}

void requests_listen(bool endable)
{
    struct sigaction action = {.sa_sigaction = on_request, .sa_flags = SA_SIGINFO};

    sigemptyset(&action.sa_mask);
    if (endable)
        front_ending_signals(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGNAL_FRONT_DIED);
    sigaddset(&action.sa_mask, SIGNAL_FRONT_SUSPENDED);
    for (int signal_number = 1; signal_number < SIGRTMIN; signal_number++)
        if (sigismember(&action.sa_mask, signal_number) == 1)
            sigaction(signal_number, &action, NULL);
    pthread_sigmask(SIG_UNBLOCK, &action.sa_mask, NULL);
}

void requests_heed_front(void)
{
    sigset_t died;

    sigemptyset(&died);
    sigaddset(&died, SIGNAL_FRONT_DIED);
    pthread_sigmask(SIG_UNBLOCK, &died, NULL);
}
