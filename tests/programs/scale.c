/* scale threads|processes|calls COUNT, or scale fds COUNT [HOLDERS]: a load of any size.
 *
 * It sets up, prints "ready PID", and works once it has read a line. It then gives everything
 * back, prints "done", and ends with its input. */
#include "../torture/lib.h"
#include <semaphore.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum { LAPS = 4, THREAD_STACK = 64 << 10, SPARE_FDS = 32 };

static void await_start(void)
{
    CHECK(dprintf(STDOUT_FILENO, "ready %d\n", getpid()) > 0);
    CHECK(getchar() == '\n');
}

static void make_call(void)
{
    marks(1);
    CHECK(getppid() >= 0);
}

static sem_t turn_ended;
static pthread_barrier_t all_done;

static void *take_turns(void *turn)
{
    for (int lap = 0; lap < LAPS; lap++) {
        CHECK(sem_wait(turn) == 0);
        make_call();
        CHECK(sem_post(&turn_ended) == 0);
    }
    pthread_barrier_wait(&all_done);
    make_call();
    return NULL;
}

/* First each runs while all the others sleep, as in a pool. Then all run at once. */
static void run_threads(long count)
{
    struct member {
        pthread_t thread;
        sem_t turn;
    } *members = calloc(count, sizeof *members);
    pthread_attr_t small;

    CHECK(members && sem_init(&turn_ended, 0, 0) == 0);
    CHECK(pthread_barrier_init(&all_done, NULL, count) == 0);
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, THREAD_STACK) == 0);
    for (struct member *member = members; member < members + count; member++) {
        CHECK(sem_init(&member->turn, 0, 0) == 0);
        CHECK(pthread_create(&member->thread, &small, take_turns, &member->turn) == 0);
    }
    await_start();
    for (long turn = 0; turn < LAPS * count; turn++)
        CHECK(sem_post(&members[turn % count].turn) == 0 && sem_wait(&turn_ended) == 0);
    for (long i = 0; i < count; i++)
        join_thread(members[i].thread);
    free(members);
}

static void run_processes(long count)
{
    await_start();
    for (long i = 0; i < count; i++) {
        pid_t child = fork_child();
        if (child == 0) {
            make_call();
            _exit(0);
        }
        wait_exit(child, 0);
    }
}

static void raise_fd_limit(rlim_t wanted)
{
    struct rlimit limit;

    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit = (struct rlimit){MAX(wanted, limit.rlim_cur), MAX(wanted, limit.rlim_max)};
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
}

/* Files, pipes and sockets. It meets the others when they are open, and again to use them. */
static void hold_fds(long count, pthread_barrier_t *meeting)
{
    int(*pairs)[2] = calloc(count / 2, sizeof *pairs);
    char byte = 0;

    CHECK(pairs);
    raise_fd_limit(count + SPARE_FDS);
    for (long i = 0; i < count / 2; i++) {
        if (i % 3 == 0)
            CHECK(pipe(pairs[i]) == 0);
        else if (i % 3 == 1)
            CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pairs[i]) == 0);
        else
            CHECK((pairs[i][1] = dup(pairs[i][0] = open("/dev/zero", O_RDWR))) >= 0);
    }
    pthread_barrier_wait(meeting);
    pthread_barrier_wait(meeting);
    for (long i = 0; i < count / 2; i++) {
        CHECK(write(pairs[i][1], &byte, 1) == 1 && read(pairs[i][0], &byte, 1) == 1);
        CHECK(close(pairs[i][0]) == 0 && close(pairs[i][1]) == 0);
    }
    free(pairs);
}

static void run_fds(long count, long holders)
{
    pthread_barrier_t *meeting =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_barrierattr_t shared;

    CHECK(meeting != MAP_FAILED && pthread_barrierattr_init(&shared) == 0);
    CHECK(pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) == 0);
    CHECK(pthread_barrier_init(meeting, &shared, holders + 1) == 0);
    for (long i = 0; i < holders; i++) {
        if (fork_child() == 0) {
            make_call();
            hold_fds(count / holders, meeting);
            _exit(0);
        }
    }
    pthread_barrier_wait(meeting);
    await_start();
    pthread_barrier_wait(meeting);
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}

static void run_calls(long count)
{
    await_start();
    for (long i = 0; i < count; i++)
        make_call();
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);

    long count = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "threads") == 0)
        run_threads(count);
    else if (strcmp(argv[1], "processes") == 0)
        run_processes(count);
    else if (strcmp(argv[1], "fds") == 0)
        run_fds(count, argc > 3 ? strtol(argv[3], NULL, 10) : 1);
    else
        run_calls(count);
    CHECK(dprintf(STDOUT_FILENO, "done\n") > 0);
    CHECK(getchar() == EOF);
    return 0;
}
