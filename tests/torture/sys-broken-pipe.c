/* The reader of a pipe leaves while a write is blocked halfway, and SIGPIPE is ignored. The write
 * must return what it has moved, and the next must fail. */
#include "sys.h"
#include <sys/uio.h>

enum { SIZE = 1 << 20 };

static char bytes[SIZE];

static void lose_reader(int vectored)
{
    struct iovec halves[] = {{bytes, SIZE / 2}, {bytes, SIZE / 2}};
    int ends[2];

    CHECK(pipe(ends) == 0);
    pid_t reader = fork_child();
    if (reader == 0)
        _exit(read(ends[0], bytes, 1) != 1);
    CHECK(close(ends[0]) == 0);

    ssize_t written = vectored ? writev(ends[1], halves, 2) : write(ends[1], bytes, SIZE);
    CHECK(written > 0 && written < SIZE);
    CHECK(write(ends[1], bytes, SIZE) == -1 && errno == EPIPE);
    wait_exit(reader, 0);
    markers(1);
}

int main(void)
{
    CHECK(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    lose_reader(0);
    lose_reader(1);
    return expect(2);
}
