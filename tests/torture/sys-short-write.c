/* Ignored signals arrive while a large write and a MSG_WAITALL read are blocked halfway. Both must
 * still move everything, in order. A handled signal must still cut the write short. */
#include "sys.h"
#include <sys/socket.h>

enum { SIZE = 1 << 20, PIECES = 4 };

static unsigned char sent[SIZE], received[SIZE];

static void pester(pid_t victim)
{
    usleep(5000);
    CHECK(kill(victim, SIGWINCH) == 0);
    usleep(5000);
}

static void do_nothing(int sig, siginfo_t *info, void *context)
{
}

int main(void)
{
    pid_t self = getpid();
    int ends[2];

    for (int i = 0; i < SIZE; i++)
        sent[i] = (unsigned char)(i % 251);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    pid_t pid = fork_child();
    if (pid == 0) {
        for (int at = 0; at < SIZE; at += SIZE / PIECES) {
            pester(self);
            CHECK(recv(ends[1], received + at, SIZE / PIECES, MSG_WAITALL) == SIZE / PIECES);
        }
        for (int at = 0; at < SIZE; at += SIZE / PIECES) {
            CHECK(write(ends[1], received + at, SIZE / PIECES) == SIZE / PIECES);
            pester(self);
        }
        _exit(0);
    }
    CHECK(write(ends[0], sent, SIZE) == SIZE);
    CHECK(recv(ends[0], received, SIZE, MSG_WAITALL) == SIZE && memcmp(sent, received, SIZE) == 0);
    wait_exit(pid, 0);

    on_signal(SIGALRM, do_nothing, SA_RESTART);
    set_timer(20000, 20000);
    ssize_t written = write(ends[0], sent, SIZE);
    set_timer(0, 0);
    CHECK(written > 0 && written < SIZE);
    markers(1);
    return expect(1);
}
