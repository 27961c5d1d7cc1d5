/* Seizes a thread whose process may be in the middle of an exec.
 *
 * The kernel makes a seize wait for the exec, and the exec for the other threads to die. Those that
 * we have seized already cannot die without us, so the wait has to be broken off to let them. */
#include "engine/internal.h"

#include <errno.h>
#include <setjmp.h>
#include <sys/time.h>
#include <sys/wait.h>

enum { MAX_ATTEMPTS = 64, PATIENCE_MICROSECONDS = 10000 };

static _Thread_local sigjmp_buf *volatile escape;

/* The request would be restarted after any handler that returned. */
static void break_off(int signal UNUSED)
{
    if (escape)
        siglongjmp(*escape, 1);
}

/* Returns 0, an errno, or ETIMEDOUT if the outcome is unknown. SIGALRM must be blocked. */
static int seize_until_alarm(pid_t tid, uintptr_t options, const sigset_t *alarm)
{
    volatile int refusal = ETIMEDOUT;
    sigjmp_buf here;

    if (sigsetjmp(here, true) == 0) {
        escape = &here;
        pthread_sigmask(SIG_UNBLOCK, alarm, NULL);
        refusal = ptrace(PTRACE_SEIZE, tid, NULL, options) == 0 ? 0 : errno;
        pthread_sigmask(SIG_BLOCK, alarm, NULL);
    }
    escape = NULL;
    return refusal;
}

/* This borrows the timer of wakeup.c, which repeats until it is heard. */
static int seize_briefly(pid_t tid, uintptr_t options)
{
    struct itimerval former_timer, timer = {{0, PATIENCE_MICROSECONDS}, {0, PATIENCE_MICROSECONDS}};
    struct sigaction former_action;
    sigset_t alarm, former_mask;

    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm, &former_mask);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = break_off}, &former_action);
    setitimer(ITIMER_REAL, &timer, &former_timer);

    int refusal = seize_until_alarm(tid, options, &alarm);
    setitimer(ITIMER_REAL, &former_timer, NULL);
    sigtimedwait(&alarm, NULL, &(struct timespec){0});
    sigaction(SIGALRM, &former_action, NULL);
    pthread_sigmask(SIG_SETMASK, &former_mask, NULL);
    return refusal;
}

/* Returns whether it was dying. Its death is handled later; a leader's is never reported. */
static bool let_die(struct task *task)
{
    pid_t tid = task->thread.tid;
    siginfo_t next = {0};
    int status;

    if (waitid(P_PID, (id_t)tid, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 ||
        next.si_pid == 0 ||
        (next.si_code == CLD_TRAPPED && next.si_status >> 8 != PTRACE_EVENT_EXIT))
        return false;
    if (next.si_code == CLD_TRAPPED)
        ptrace_request(PTRACE_CONT, task, 0);
    else if (waitpid(tid, &status, WNOHANG | __WALL) == tid)
        engine_queue_stop(task->engine, (struct stop){tid, status});
    return true;
}

static bool let_threads_die(const struct engine *engine, pid_t pid)
{
    bool any = false;

    map_each(struct task, task, &engine->tasks)
        any |= task->thread.pid == pid && let_die(task);
    return any;
}

static bool interrupt(pid_t tid)
{
    return ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) == 0;
}

int seize_thread(struct engine *engine, pid_t *tid, pid_t pid)
{
    for (int refusals = 0;;) {
        int refusal = seize_briefly(*tid, engine_ptrace_options(engine));

        if (refusal == 0 && !interrupt(*tid))
            *tid = pid;
        if (refusal == 0 || (refusal == ETIMEDOUT && !task_find(engine, *tid) && interrupt(*tid)))
            return 0;
        if (refusal == ETIMEDOUT) {
            *tid = let_threads_die(engine, pid) ? pid : *tid;
            continue;
        }

        /* A leader is refused while another thread is taking over its id. */
        if (refusal != EPERM || *tid != pid || ++refusals == MAX_ATTEMPTS ||
            refusal_may_be_logged())
            return refusal;
    }
}
