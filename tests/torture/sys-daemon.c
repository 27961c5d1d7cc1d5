/* The classic daemon: fork, setsid, fork again, close everything. It makes its calls after both
 * of its ancestors have gone. */
#include "sys.h"

enum { EACH = 25 };

int main(void)
{
    int alive[2];
    char byte;

    CHECK(pipe(alive) == 0);
    markers(EACH);
    if (fork() != 0)
        return expect(3L * EACH);
    CHECK(setsid() > 0);
    markers(EACH);
    if (fork() != 0)
        _exit(0);

    close(alive[1]);
    CHECK(read(alive[0], &byte, 1) == 0);
    for (int fd = 0; fd <= alive[0]; fd++)
        close(fd);
    usleep(20000);
    markers(EACH);
    return 0;
}
