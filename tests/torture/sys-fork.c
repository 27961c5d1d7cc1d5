/* Fork storm: a tree of processes. Each must see its real parent, and each
 * parent must see its children's exit codes and no other children. */
#include "sys.h"

enum { FANOUT = 5, DEPTH = 3, EACH = 10, CHILDREN = 5 + 25 + 125 };

static void grow(int depth)
{
    pid_t self = getpid(), children[FANOUT];

    for (int i = 0; i < FANOUT; i++) {
        children[i] = fork_child();
        if (children[i] != 0)
            continue;
        for (int n = 0; n < EACH; n++)
            CHECK(getppid() == self);
        if (depth > 1)
            grow(depth - 1);
        _exit(10 + i);
    }
    for (int i = 0; i < FANOUT; i++)
        wait_exit(children[i], 10 + i);
    CHECK(waitpid(-1, NULL, __WALL | WNOHANG) == -1 && errno == ECHILD);
}

int main(void)
{
    grow(DEPTH);
    return expect(CHILDREN * EACH);
}
