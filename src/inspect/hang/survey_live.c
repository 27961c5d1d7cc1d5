/* Surveys live processes. While they are paused, only registers and a little memory are copied. */
#include "inspect/hang/explain.h"
#include "inspect/hang/trial.h"
#include "inspect/hang/watch.h"
#include "inspect/live.h"
#include "inspect/pause.h"
#include "proc/procfs.h"

enum { MAX_OUTSIDERS = 256, MAX_KEPT_STACK = 256 << 10, AROUND_ARGUMENT = 64 };

static struct surveyed_process *add_process(struct survey *survey, pid_t pid)
{
    struct surveyed_process *process = survey_add_process(survey, pid);
    struct proc_status status;

    memcpy(process->name, party_of_process(pid).name, sizeof process->name);
    if (proc_read_status(pid, &status))
        process->parent = status.parent;
    return process;
}

/* Each process comes before its children. */
static void add_tree(struct survey *survey, struct census *census, pid_t root)
{
    pid_list pending = {0};

    vector_push(&pending, root);
    while (pending.count > 0) {
        pid_t pid = pending.items[--pending.count];
        if (survey_process(survey, pid))
            continue;
        add_process(survey, pid);

        const pid_list *children = census_children(census, pid);
        for (size_t i = children->count; i-- > 0;)
            vector_push(&pending, children->items[i]);
    }
    vector_free(&pending);
}

static struct snapshot *snapshot_of(const struct surveyed_process *process)
{
    return process->is_unresponsive ? live_snapshot_of_threads(process->pid)
                                    : live_snapshot(process->pid);
}

static void do_nothing(struct pause *pause UNUSED)
{
}

/* Where we may not look, the attempt to attach says why. */
static struct error *check_access(const struct surveyed_process *process)
{
    struct snapshot *snapshot = snapshot_of(process);
    pid_t pid = process->pid;

    if (snapshot) {
        snapshot->close(snapshot);
        return NULL;
    }
    return pause_run(
               &(struct pause){.processes = {&pid, 1, 1}, .is_wary = true, .at_rest = do_nothing})
               ?: error_new("cannot read the memory of process %d", pid);
}

/* A cycle may run through processes that were not asked about, such as the rest of a pipeline. */
static void add_outsiders(struct survey *survey, struct surroundings *surroundings)
{
    size_t limit = survey->processes.count + MAX_OUTSIDERS;

    for (size_t i = 0; i < survey->processes.count; i++) {
        struct surveyed_process *process = survey->processes.items[i];

        if (process->is_outsider)
            trial_read(&process, 1);
        process->snapshot = snapshot_of(process);
        survey_add_threads(survey, process);
        explain_process(survey, surroundings, process, NULL);
        vector_each(thread, &process->threads)
            vector_each(party, &(*thread)->wait.parties)
                if (!(*thread)->wait.is_open && !survey_process(survey, party->pid) &&
                    survey->processes.count < limit)
                    add_process(survey, party->pid)->is_outsider = true;
        survey_drop_threads(survey, process);
    }
}

/* The first argument is the futex, for a thread that waits on one. */
static void keep_memory(struct snapshot *snapshot, const struct snapshot_thread *thread)
{
    remote_addr top = frame_stack_pointer(&thread->frame), argument = thread->syscall.arguments[0];
    const struct mapping *stack = maps_find(&snapshot->maps, top);

    if (!thread->has_registers)
        return;
    if (stack)
        live_snapshot_keep(snapshot, top - arch_red_zone,
                           arch_red_zone + MIN(stack->end - top, MAX_KEPT_STACK));
    if (maps_find(&snapshot->maps, argument))
        live_snapshot_keep(snapshot, argument - AROUND_ARGUMENT, 2 * (size_t)AROUND_ARGUMENT);
}

struct survey_pause {
    struct pause pause;
    struct survey *survey;
};

static void take_snapshots(struct pause *pause)
{
    struct survey *survey = CONTAINER_OF(pause, struct survey_pause, pause)->survey;

    survey->time = clock_now();
    vector_each(pid, &pause->processes) {
        struct snapshot *snapshot = survey_process(survey, *pid)->snapshot = live_snapshot(*pid);
        if (!snapshot)
            continue;
        vector_each(thread, &snapshot->threads)
            keep_memory(snapshot, thread);
    }
}

static struct error *pause_insiders(struct survey *survey)
{
    struct survey_pause whole = {{.may_skip = true, .is_wary = true, .at_rest = take_snapshots},
                                 survey};

    vector_each(process, &survey->processes)
        if (!(*process)->is_outsider && !(*process)->is_unresponsive)
            vector_push(&whole.pause.processes, (*process)->pid);

    struct error *error = pause_run(&whole.pause);
    survey->paused = whole.pause.duration;
    survey->shortened = whole.pause.shortened;
    vector_free(&whole.pause.processes);
    return error;
}

static struct error *observe(struct survey *survey)
{
    struct watch watch = watch_processes(survey);
    struct error *error = pause_insiders(survey);

    vector_each(each, &survey->processes) {
        struct surveyed_process *process = *each;

        process->snapshot = process->snapshot ?: snapshot_of(process);
        process->has_exited = !process->snapshot && !proc_live_thread(process->pid);
        survey_add_threads(survey, process);
        vector_each(thread, &process->threads)
            watch_judge(&watch, *thread);
    }
    watch_free(&watch);
    return error;
}

struct error *survey_live(struct survey *survey, const pid_t *pids, size_t count,
                          const struct survey_options *options)
{
    struct surroundings surroundings = {0};
    struct proc_status status;
    struct error *error = NULL;
    pid_list roots = {0};

    *survey = (struct survey){.is_live = true};
    for (size_t i = 0; i < count; i++) {
        vector_push(&roots, proc_read_status(pids[i], &status) ? status.pid : pids[i]);
        add_tree(survey, &surroundings.census, *vector_last(&roots));
    }
    trial_read(survey->processes.items, survey->processes.count);
    vector_each(root, &roots)
        error = error ?: check_access(survey_process(survey, *root));
    vector_free(&roots);
    if (!error) {
        add_outsiders(survey, &surroundings);
        surroundings_free(&surroundings); /* the verdict needs them as they are after the watch */
        error = observe(survey);
    }
    if (!error)
        survey_conclude(survey, &surroundings, options);
    surroundings_free(&surroundings);
    return error;
}
