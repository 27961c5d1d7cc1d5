/* The program that the examples in the docs trace. Its name or its argument says what it does.
 * As `app` alone it is healthy; the rest each have a fault that a recipe finds. */
#include "hangs/scene.h"

#include <fcntl.h>
#include <stdbool.h>
#include <time.h>

/* The compiler may not see that memory is never used, or is misused. */
#define ESCAPE(pointer) __asm__ volatile("" : "+r"(pointer) : : "memory")

struct account {
    const char *name;
    long balance;
};

struct session {
    const char *address;
    long requests;
    struct account *account;
    struct session *next;
};

struct {
    long total;
    struct session *latest;
} state;

void *history;
static int journal;

static long milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

KEPT long parse_amount(const char *text, int base)
{
    return strtol(text, NULL, base) * 100;
}

/* Long enough by the clock for a stall, and by the CPU for some samples. */
KEPT void rebuild_index(void)
{
    long began = milliseconds();

    for (int round = 0; round < 50 || milliseconds() - began < 80; round++)
        for (long i = 0; i < 2000000; i++)
            ESCAPE(i);
}

KEPT void query_backend(void)
{
    usleep(100000);
    NO_TAIL_CALL();
}

KEPT void flush_log(void)
{
    CHECK(write(journal, "paid\n", 5) == 5);
    fsync(journal);
    NO_TAIL_CALL();
}

KEPT struct account *open_account(const char *name, const char *amount)
{
    struct account *account = malloc(sizeof *account);

    CHECK(account);
    *account = (struct account){name, parse_amount(amount, 10)};
    return account;
}

KEPT void close_account(struct account *account)
{
    free(account);
    NO_TAIL_CALL();
}

KEPT long balance_of(const struct account *account)
{
    return account->balance;
}

static void start(void)
{
    journal = open("journal", O_WRONLY | O_CREAT | O_APPEND, 0600);
    state.latest = malloc(sizeof *state.latest);
    CHECK(journal >= 0 && state.latest);
    *state.latest = (struct session){"10.0.0.9", 2, open_account("bob", "12")};
}

static int reload(void)
{
    if (open("etc/secrets.json", O_RDONLY) < 0)
        execl("./hook", "hook", NULL);
    fputs("app: bad configuration\n", stderr);
    return 1;
}

/* As `server`, it leaks and stalls. */

KEPT void load_template(void)
{
    (void)open("page.html", O_RDONLY);
    NO_TAIL_CALL();
}

KEPT void remember_visit(void)
{
    void *visit = malloc(200);

    ESCAPE(visit);
}

KEPT void add_to_history(void)
{
    void **entry = malloc(4000);

    CHECK(entry);
    *entry = history;
    history = entry;
}

KEPT void handle_request(long number)
{
    load_template();
    remember_visit();
    add_to_history();
    CHECK(write(journal, "visit\n", 6) == 6);
    if (number % 10 == 0)
        rebuild_index();
    NO_TAIL_CALL();
}

static bool is_traced(void)
{
    char status[4096] = "";
    int fd = open("/proc/self/status", O_RDONLY);

    CHECK(read(fd, status, sizeof status - 1) > 0);
    close(fd);
    return !strstr(status, "TracerPid:\t0");
}

/* With BRIEFLY set it ends once it has been traced for a while, where a user would press Ctrl-C. */
KEPT void serve(void)
{
    bool briefly = getenv("BRIEFLY");

    for (long number = 1, watched = 0; watched < 22; number++) {
        usleep(5000);
        handle_request(number);
        watched += briefly && is_traced();
    }
}

/* As `billing` it deadlocks, and as `indexer` it spins with a lock held. */

pthread_mutex_t accounts_lock = PTHREAD_MUTEX_INITIALIZER, ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;

static inline __attribute__((always_inline)) void hold(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    pthread_barrier_wait(&both);
}

KEPT void post_invoice(void)
{
    hold(&accounts_lock);
    CHECK(pthread_mutex_lock(&ledger_lock) == 0);
}

KEPT void check_books(void)
{
    hold(&ledger_lock);
    CHECK(pthread_mutex_lock(&accounts_lock) == 0);
}

KEPT void merge_segments(void)
{
    hold(&accounts_lock);
    for (;;)
        NO_TAIL_CALL();
}

static void deadlock(void)
{
    start_thread("audit", check_books);
    pthread_join(start_thread("invoices", post_invoice), NULL);
}

static void spin(void)
{
    start_thread("merger", merge_segments);
    check_books();
}

int main(int argc, char **argv)
{
    static const struct scene daemons[] = {
        {"server", serve}, {"billing", deadlock}, {"indexer", spin}, {0}};
    const char *task = argc > 1 ? argv[1] : "";

    start();
    pthread_barrier_init(&both, NULL, 2);
    if (strcmp(basename(argv[0]), "app") != 0)
        return play_scene(daemons, basename(argv[0]));
    if (strcmp(task, "reload") == 0)
        return reload();

    struct account *account = strcmp(task, "refund") == 0 ? NULL : state.latest->account;
    if (strcmp(task, "cancel") == 0)
        close_account(state.latest->account);
    ESCAPE(account);
    state.total = balance_of(account);
    if (*task == '\0') {
        query_backend();
        rebuild_index();
        flush_log();
    }
    return 0;
}
