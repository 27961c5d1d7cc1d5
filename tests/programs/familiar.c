/* Makes calls that ltrace and trace should show alike. Its argument says which. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* So that the compiler makes each call as it is written. */
static const char *volatile text = "\a\b\t\1\0332\377\\ and more than the limit of 32 bytes";
static void *volatile kept;
static volatile long result;
static jmp_buf landing;

/* Both tracers show four argument registers of mark, so all four are given values. */
long mark(long, long, long, long);
void probe_set_hook(long (*hook)(long));

static long callback(long x)
{
    result = getpid() > 0;
    return x;
}

static long jump_out(long x)
{
    longjmp(landing, 1);
}

static void on_signal(int signal)
{
    result = getpid() > 0;
}

static void *in_thread(void *unused)
{
    puts("thread");
    return NULL;
}

static int make_plain_calls(void)
{
    puts("hello");
    puts(text);
    kept = getenv("NO SUCH VARIABLE");
    kept = malloc(5);
    free(kept);
    printf("%d %s %c\n", -1, "x", 'y');
    result = mark(1, -10000, 10001, -10001);
    result = mark(10000, 0, 0, 0);
    result = close(99);
    return 3;
}

int main(int argc, char **argv)
{
    static const int numbers[] = {1, 2, 3, 4, 5, 6};
    pthread_t thread;

    switch (argc > 1 ? argv[1][0] : '\0') {
    case 'a': /* array */
        result = write(STDOUT_FILENO, numbers, sizeof numbers);
        break;
    case 'c': /* callback */
        probe_set_hook(callback);
        result = mark(1, 2, 3, 4);
        break;
    case 'e': /* exec */
        execv(argv[0], (char *[]){argv[0], "quit", NULL});
        break;
    case 'f': /* fork */
        if (fork() == 0)
            _exit(puts("child"));
        wait(NULL);
        break;
    case 'j': /* jump */
        probe_set_hook(jump_out);
        if (setjmp(landing) == 0)
            result = mark(1, 2, 3, 4);
        puts("landed");
        break;
    case 'q': /* quit */
        exit(2);
    case 's': /* signals */
        signal(SIGUSR1, on_signal);
        kill(getpid(), SIGUSR1);
        kill(getpid(), SIGTERM);
        break;
    case 't': /* thread */
        pthread_create(&thread, NULL, in_thread, NULL);
        pthread_join(thread, NULL);
        break;
    default:
        return make_plain_calls();
    }
    return 0;
}
