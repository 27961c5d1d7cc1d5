/* posix_spawn, from two threads: a vfork-like clone on a stack of its own, with every signal
 * blocked. Its failure comes back through shared memory. */
#include "sys.h"
#include <spawn.h>

enum { ROUNDS = 10, EACH = 10 };

static void *spawn_children(void *arg)
{
    char *argv[] = {"sys-spawn", "child", NULL};
    pid_t pid;

    for (int i = 0; i < ROUNDS; i++) {
        CHECK(posix_spawn(&pid, SELF, NULL, NULL, argv, environ) == 0);
        wait_exit(pid, 5);
        CHECK(posix_spawn(&pid, "/no/such/program", NULL, NULL, argv, environ) == ENOENT);
    }
    return arg;
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        markers(EACH);
        return 5;
    }
    pthread_t thread = start_thread(spawn_children, NULL);
    spawn_children(NULL);
    join_thread(thread);
    return expect(2L * ROUNDS * EACH);
}
