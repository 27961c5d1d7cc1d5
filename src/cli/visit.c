#include "cli/visit.h"

#include "cli/front.h"
#include "cli/message.h"
#include "inspect/live.h"

static void at_rest(struct pause *pause)
{
    struct visit *visit = CONTAINER_OF(pause, struct visit, pause);
    pid_t pid = pause->processes.items[0];
    struct snapshot *snapshot = live_snapshot(pid);

    if (!snapshot) {
        visit->error = error_new(
            "cannot read the memory of process %d: it has ended, or is not ours to read", pid);
        return;
    }
    visit->error = visit->look(visit, snapshot);
    snapshot->close(snapshot);
}

void warn_of_shortened_transfer(pid_t pid)
{
    if (pid != 0)
        message("a transfer that process %d had just begun may have been cut short", pid);
}

struct error *visit_process(struct visit *visit, pid_t id)
{
    struct proc_status status;
    pid_t pid = proc_read_status(id, &status) ? status.pid : id;

    visit->pause = (struct pause){.processes = {&pid, 1, 1}, .at_rest = at_rest};

    struct error *error = pause_run(&visit->pause);
    visit->pause.processes = (pid_list){0};
    warn_of_shortened_transfer(visit->pause.shortened);
    return error ?: visit->error;
}

/* A signal that is blocked stays pending even if it is ignored, as under nohup. */
bool visit_is_cancelled(void)
{
    sigset_t pending, ending;
    struct sigaction action;

    front_ending_signals(&ending);
    sigpending(&pending);
    sigandset(&pending, &pending, &ending);
    for (int signal = 1; signal < NSIG && !sigisemptyset(&pending); signal++)
        if (sigismember(&pending, signal) && sigaction(signal, NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            return true;
    return false;
}
