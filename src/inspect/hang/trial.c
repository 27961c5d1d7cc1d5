#include "inspect/hang/trial.h"

#include "inspect/live.h"
#include "proc/procfs.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#define PATIENCE (1500 * MILLISECOND)

enum { MAX_TRIALS = 128 };

struct trial {
    pid_t child;
    int progress; /* a byte comes for each process */
};

static void touch_process(pid_t pid)
{
    struct snapshot *snapshot = live_snapshot(pid);
    char byte;

    if (!snapshot)
        return;
    vector_each(mapping, &snapshot->maps.mappings) {
        auto_close int file = mapping->executable && mapping->inode != 0
                                  ? snapshot->open_file(snapshot, mapping)
                                  : -1;
        (void)!read(file, &byte, 1);
    }
    vector_each(thread, &snapshot->threads) {
        snapshot->read(snapshot, frame_stack_pointer(&thread->frame), &byte, 1);
        snapshot->read(snapshot, frame_pc(&thread->frame), &byte, 1);
    }
    snapshot->close(snapshot);
}

/* One that is stuck for good must not keep the reader of our output waiting. */
static _Noreturn void run_trial(struct surveyed_process *const *processes, size_t count,
                                int progress)
{
    dup2(progress, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (size_t i = 0; i < count; i++) {
        touch_process(processes[i]->pid);
        (void)!write(STDIN_FILENO, "", 1);
    }
    _exit(EXIT_SUCCESS);
}

/* Where there can be no trial, the risk is taken. */
static struct trial start_trial(struct surveyed_process *const *processes, size_t count)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct trial){-1, -1};

    pid_t child = fork();
    if (child == 0)
        run_trial(processes, count, ends[1]);
    close(ends[1]);
    return (struct trial){child, ends[0]};
}

/* A child that only lacks a CPU gets more time. */
static bool await_progress(struct trial trial, nanoseconds deadline)
{
    struct pollfd progress = {trial.progress, POLLIN};
    struct proc_status status;

    while (trial.child > 0 &&
           poll(&progress, 1, (int)(MAX(deadline - clock_now(), 0) / MILLISECOND)) <= 0) {
        if (clock_now() < deadline)
            continue;
        if (proc_read_status(trial.child, &status) && (status.state == 'D' || status.state == 'S'))
            return false;
        deadline = clock_now() + PATIENCE;
    }
    (void)!read(trial.progress, &(char){0}, 1);
    return true;
}

static void end_trial(struct trial trial, bool is_stuck)
{
    cleanup_close(&trial.progress);
    if (trial.child <= 0)
        return;
    kill(trial.child, SIGKILL);
    waitpid(trial.child, NULL, is_stuck ? WNOHANG : 0);
}

/* All at once, so that a pool of workers on one dead server costs one wait. */
static void try_each(struct surveyed_process *const *processes, size_t count)
{
    struct trial trials[MAX_TRIALS];

    for (size_t i = 0; i < count; i++)
        trials[i] = start_trial(&processes[i], 1);

    nanoseconds deadline = clock_now() + PATIENCE;
    for (size_t i = 0; i < count; i++) {
        processes[i]->is_unresponsive = !await_progress(trials[i], deadline);
        end_trial(trials[i], processes[i]->is_unresponsive);
    }
}

void trial_read(struct surveyed_process *const *processes, size_t count)
{
    struct trial trial = start_trial(processes, count);
    size_t done = 0;

    while (done < count && await_progress(trial, clock_now() + PATIENCE))
        done++;
    end_trial(trial, done < count);
    if (done < count)
        processes[done++]->is_unresponsive = true;
    for (; done < count; done += MAX_TRIALS)
        try_each(processes + done, MIN(count - done, MAX_TRIALS));
}
