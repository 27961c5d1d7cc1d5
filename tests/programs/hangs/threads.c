/* Hangs among the threads of one process. */
#include "scene.h"

#include <semaphore.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>

pthread_mutex_t accounts_lock, *ledger_lock, queue_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t q_cond = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_barrier_t meeting;
sem_t tickets;
struct {
    long requests;
    pthread_mutex_t lock;
} server = {0, PTHREAD_MUTEX_INITIALIZER};

static int has_timeout;
static pthread_t first, second;

static void do_nothing(void)
{
}

static void meet(void)
{
    pthread_barrier_wait(&meeting);
}

static KEPT void post_invoice(void)
{
    pthread_mutex_lock(&accounts_lock);
    meet();
    if (has_timeout)
        pthread_mutex_timedlock(ledger_lock, &(struct timespec){time(NULL) + 1000});
    else
        pthread_mutex_lock(ledger_lock); /* billing waits here */
    NO_TAIL_CALL();
}

static KEPT void check_books(void)
{
    pthread_mutex_lock(ledger_lock);
    meet();
    pthread_mutex_lock(&accounts_lock); /* audit waits here */
    NO_TAIL_CALL();
}

static KEPT void take_job(void)
{
    pthread_mutex_lock(&queue_lock);
    for (;;)
        pthread_cond_wait(&q_cond, &queue_lock);
}

static void deadlock_with(int type, int robustness, int workers)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    CHECK(ledger_lock = malloc(sizeof(pthread_mutex_t)));
    pthread_mutex_init(&accounts_lock, &attributes);
    pthread_mutex_init(ledger_lock, &attributes);

    pthread_t billing = start_thread("billing", post_invoice);
    start_thread("audit", check_books);
    for (int i = 0; i < workers; i++)
        start_thread("worker", take_job);
    pthread_join(billing, NULL);
}

static void deadlock(void)
{
    deadlock_with(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED, 4);
}

/* Prints each time, in microseconds, for which it was kept from running. */
static void beat(void)
{
    for (long last = 0;; usleep(500)) {
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);

        long now = time.tv_sec % 1000 * 1000000 + time.tv_nsec / 1000;
        if (last != 0 && now - last > 1500)
            dprintf(STDOUT_FILENO, "%ld\n", now - last);
        last = now;
    }
}

/* As many threads as THREADS says. */
static void crowd(void)
{
    start_thread("heart", beat);
    deadlock_with(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_STALLED,
                  (int)strtol(getenv("THREADS") ?: "100", NULL, 10) - 4);
}

static void recursive(void)
{
    deadlock_with(PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED, 4);
}

static void robust(void)
{
    deadlock_with(PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST, 4);
}

static void timed(void)
{
    has_timeout = 1;
    deadlock();
}

static void lock_server(void)
{
    pthread_mutex_lock(&server.lock);
}

static void relock(void)
{
    lock_server();
    lock_server();
}

static void on_tick(int signal)
{
}

static void ticking(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
    relock();
}

static void hold_accounts(void)
{
    pthread_mutex_lock(&accounts_lock);
    meet();
    rest();
}

static void lock_accounts(void)
{
    pthread_mutex_lock(&accounts_lock);
}

static void want_accounts(void)
{
    meet();
    lock_accounts();
}

/* The kernel refuses a cycle of these. */
static void inheriting(void)
{
    pthread_mutexattr_t attributes;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    pthread_mutex_init(&accounts_lock, &attributes);
    start_thread("holder", hold_accounts);
    want_accounts();
}

static void abandoned(void)
{
    pthread_join(start_thread("leaver", lock_server), NULL);
    lock_server();
}

static void forked(void)
{
    start_thread("holder", hold_accounts);
    meet();
    waitpid(start_child("helper", lock_accounts), NULL, 0);
}

static void lock_ledger(void)
{
    pthread_mutex_lock(ledger_lock);
}

static void shared(void)
{
    pthread_mutexattr_t attributes;

    ledger_lock = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(ledger_lock, &attributes);
    pthread_mutex_lock(ledger_lock);
    waitpid(start_child("helper", lock_ledger), NULL, 0);
}

static void read_table(void)
{
    pthread_rwlock_rdlock(&table_lock);
}

static void write_table(void)
{
    pthread_rwlock_wrlock(&table_lock);
}

static void rwlock(void)
{
    write_table();
    start_thread("writer", write_table);
    pthread_join(start_thread("reader", read_table), NULL);
}

static void readers(void)
{
    read_table();
    read_table();
    start_thread("writer", write_table);
    rest();
}

static void join_second(void)
{
    meet();
    pthread_join(second, NULL);
}

static void join_main(void)
{
    pthread_join(first, NULL);
}

static void joins(void)
{
    first = pthread_self();
    second = start_thread("second", join_main);
    pthread_t middle = start_thread("middle", join_second);
    meet();
    pthread_join(middle, NULL);
}

static void print(void)
{
    puts("never seen");
}

static void stdio(void)
{
    pthread_join(start_thread("early", do_nothing), NULL);
    flockfile(stdout);
    pthread_join(start_thread("printer", print), NULL);
}

static void take_ticket(void)
{
    sem_wait(&tickets);
}

static void stuck(void)
{
    start_thread("taker", take_ticket);
    start_thread("meeter", meet);
    take_job();
}

static KEPT void spin(void)
{
    pthread_mutex_lock(&accounts_lock);
    meet();
    for (;;)
        NO_TAIL_CALL();
}

static void spinning(void)
{
    start_thread("spinner", spin);
    want_accounts();
}

static void without_leader(void)
{
    start_thread("survivor", relock);
    pthread_exit(NULL);
}

static void odd_name(void)
{
    pthread_join(start_thread("a\033[2J\n\t\"\xff", relock), NULL);
}

static void trade(void)
{
    for (;;) {
        pthread_mutex_lock(&accounts_lock);
        pthread_mutex_lock(&queue_lock);
        usleep(100);
        pthread_mutex_unlock(&accounts_lock);
        pthread_mutex_unlock(&queue_lock);
    }
}

/* No hang at all. */
static void contended(void)
{
    for (int i = 0; i < 4; i++)
        start_thread("trader", trade);
    for (;;)
        pthread_join(start_thread("brief", do_nothing), NULL);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"deadlock", deadlock},     {"crowd", crowd},         {"recursive", recursive},
        {"robust", robust},         {"timed", timed},         {"ticking", ticking},
        {"inheriting", inheriting}, {"relock", relock},       {"abandoned", abandoned},
        {"forked", forked},         {"shared", shared},       {"rwlock", rwlock},
        {"readers", readers},       {"joins", joins},         {"stdio", stdio},
        {"stuck", stuck},           {"spinning", spinning},   {"without-leader", without_leader},
        {"odd-name", odd_name},     {"contended", contended}, {0},
    };

    pthread_barrier_init(&meeting, NULL, 2);
    sem_init(&tickets, 0, 0);
    return play_scene(scenes, argv[1]);
}
