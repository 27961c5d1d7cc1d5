#include "inspect/hang/survey.h"

#include "inspect/hang/explain.h"
#include "inspect/hang/verdict.h"
#include "inspect/objects.h"
#include "inspect/stacks.h"

struct surveyed_process *survey_add_process(struct survey *survey, pid_t pid)
{
    struct surveyed_process *process = NEW(struct surveyed_process);

    process->pid = pid;
    vector_push(&survey->processes, process);
    map_put(&survey->by_pid, (uint64_t)pid, process);
    return process;
}

void survey_add_threads(struct survey *survey, struct surveyed_process *process)
{
    if (!process->snapshot)
        return;
    vector_each(shot, &process->snapshot->threads) {
        struct surveyed_thread *thread = NEW(struct surveyed_thread);

        *thread = (struct surveyed_thread){process, shot, shot->inner_tid};
        vector_push(&process->threads, thread);
        map_put(&survey->by_tid, (uint64_t)shot->tid, thread);
    }
}

void survey_drop_threads(struct survey *survey, struct surveyed_process *process)
{
    vector_each(each, &process->threads) {
        struct surveyed_thread *thread = *each;

        map_remove(&survey->by_tid, (uint64_t)thread->shot->tid);
        if (thread->decoded)
            decode_call_release(&survey->pool, thread->decoded);
        wait_free(&thread->wait);
        free(thread->kernel_function);
        free(thread->stack);
        free(thread);
    }
    vector_free(&process->threads);
    if (process->snapshot && survey->is_live)
        process->snapshot->close(process->snapshot);
    process->snapshot = NULL;
}

thread_list survey_threads(const struct survey *survey)
{
    thread_list all = {0};

    vector_each(process, &survey->processes)
        vector_each(thread, &(*process)->threads)
            vector_push(&all, *thread);
    return all;
}

bool process_has_finding(const struct surveyed_process *process)
{
    vector_each(thread, &process->threads)
        if ((*thread)->finding)
            return true;
    return false;
}

static void find_stacks(const struct survey *survey, struct unwinder *unwinder)
{
    vector_each(process, &survey->processes)
        vector_each(thread, &(*process)->threads)
            if (!(*thread)->stack && thread_is_reported(*thread))
                (*thread)->stack = snapshot_stack(unwinder, (*process)->snapshot, (*thread)->shot);
}

void survey_conclude(struct survey *survey, struct surroundings *surroundings,
                     const struct survey_options *options)
{
    struct unwinder *unwinder = unwinder_new(&options->unwinding);

    survey->pool.options = options->decoding;
    find_stacks(survey, unwinder);
    vector_each(process, &survey->processes)
        explain_process(survey, surroundings, *process, &survey->pool);
    verdict_reach(survey);
    find_stacks(survey, unwinder); /* of the outsiders that turn out to matter */
    unwinder_free(unwinder);
}

/* A core that was written from outside a pid namespace has only the outer ids. glibc keeps the
 * inner one in each thread's descriptor, and publishes its place for debuggers. */
static void recover_inner_ids(struct surveyed_process *process)
{
    enum { OFFSET_IN_FIELD = 2 * sizeof(uint32_t) }; /* after its width and its count */
    struct snapshot *core = process->snapshot;
    struct objects *objects = objects_new(core);
    remote_addr field = 0, size = 0;

    error_free(objects_lookup(objects, "_thread_db_pthread_tid", &field)
                   ?: objects_lookup(objects, "_thread_db_sizeof_pthread", &size));
    objects_free(objects);

    uint64_t offset = size ? snapshot_word(core, field + OFFSET_IN_FIELD, sizeof(uint32_t)) : 0;
    vector_each(thread, &process->threads) {
        remote_addr descriptor = (*thread)->shot->thread_pointer;
        if (offset == 0 || descriptor == 0)
            continue;

        /* It either begins at the thread pointer, with its own address, or ends there. */
        if (snapshot_word(core, descriptor, core->abi->word_size) != descriptor)
            descriptor -= snapshot_word(core, size, sizeof(uint32_t));

        pid_t id = (pid_t)snapshot_word(core, descriptor + offset, sizeof id);
        if (id > 0)
            (*thread)->inner_tid = id;
    }
}

void survey_core(struct survey *survey, struct snapshot *core, const struct survey_options *options)
{
    struct surroundings surroundings = {0};

    *survey = (struct survey){0};

    struct surveyed_process *process = survey_add_process(survey, core->pid);
    process->snapshot = core;
    survey_add_threads(survey, process);
    vector_each(thread, &process->threads) {
        (*thread)->condition = (*thread)->shot->syscall.abi ? CONDITION_BLOCKED : CONDITION_ACTIVE;
        if (thread == process->threads.items || (*thread)->shot->tid == core->pid)
            memcpy(process->name, (*thread)->shot->name, sizeof process->name);
    }
    recover_inner_ids(process);
    survey_conclude(survey, &surroundings, options);
    surroundings_free(&surroundings);
}

void survey_free(struct survey *survey)
{
    vector_each(finding, &survey->findings) {
        vector_free(&(*finding)->members);
        vector_free(&(*finding)->dependents);
        free(*finding);
    }
    vector_each(process, &survey->processes) {
        survey_drop_threads(survey, *process);
        free(*process);
    }
    vector_free(&survey->findings);
    vector_free(&survey->processes);
    map_free(&survey->by_pid);
    map_free(&survey->by_tid);
    decode_pool_free(&survey->pool);
}
