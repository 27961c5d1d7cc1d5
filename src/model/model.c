/* Follows processes and threads, and hands each event to the part that it concerns. */
#include "model/internal.h"

#include <sched.h>

enum { MAX_COMMAND = 32 << 10 };

struct model *model_new(const struct model_needs *needs, const struct decode_options *decoding)
{
    struct model *model = NEW(struct model);

    model->needs = needs;

    /* The descriptors of one control message must all be there, and nothing may be left raw. */
    model->pool.options = (struct decode_options){.string_limit = decoding->string_limit,
                                                  .all_fds = true,
                                                  .guessed_arguments = decoding->guessed_arguments,
                                                  .fds = decoding->fds,
                                                  .pids = decoding->pids,
                                                  .constants = decoding->constants};
    model->own_pool.options =
        (struct decode_options){.array_limit = decoding->string_limit, .all_fds = true};
    return model;
}

void model_add_observer(struct model *model, struct observer *observer)
{
    observer->slot = model->observer_count++;
    model->observers[observer->slot] = observer;
}

static void set_executable(struct process *process, const char *path)
{
    free(process->executable);
    process->executable = path ? xstrdup(path) : NULL;
}

static void learn_command(struct model_thread *thread)
{
    struct process *process = thread->process;
    struct source *source = thread->source;
    auto_buffer struct buffer name = {0}, command = {0};

    source->fact(source, PHASE_EXIT, FACT_COMM, 0, &name);
    snprintf(process->name, sizeof process->name, "%s", buffer_text(&name));
    source->fact(source, PHASE_EXIT, FACT_COMMAND_LINE, 0, &command);

    /* A program that retitles itself leaves a run of NULs, or none. */
    while (process->cause == START_ATTACHED && !process->has_execed && command.length > 0 &&
           command.bytes[command.length - 1] == '\0')
        command.length--;
    process->command_is_cut = command.length > MAX_COMMAND;
    process->command.length = 0;
    buffer_add_bytes(&process->command, buffer_text(&command), MIN(command.length, MAX_COMMAND));
    if (command.length > 0 && process->command.bytes[process->command.length - 1] != '\0')
        buffer_add_char(&process->command, '\0');
}

static nanoseconds cpu_time_so_far(const struct model *model, struct model_thread *thread)
{
    nanoseconds time = 0;

    if (model->needs->cpu_time)
        source_typed_fact(thread->source, FACT_CPU_TIME, 0, &time, sizeof time);
    return time;
}

static void begin_process(struct model *model, struct model_thread *thread,
                          struct model_thread *creator)
{
    struct process *process = thread->process;

    process->descriptors = table_hold(thread->descriptors);
    if (creator) {
        struct process *parent = creator->process;
        process->parent = parent->pid;
        set_executable(process, parent->executable);
        memcpy(process->name, parent->name, sizeof process->name);
        buffer_add_bytes(&process->command, buffer_text(&parent->command), parent->command.length);
        process->command_is_cut = parent->command_is_cut;
    } else if (process->cause != START_LAUNCHED) {
        auto_buffer struct buffer path = {0};
        if (thread->source->fact(thread->source, PHASE_EXIT, FACT_EXECUTABLE, 0, &path))
            set_executable(process, buffer_text(&path));
        learn_command(thread);
        process->cpu_time = -cpu_time_so_far(model, thread);
    }
    NOTIFY(model, process_began, thread, creator);
}

static struct process *find_process(struct model *model, const struct event *event)
{
    struct process *process = map_get(&model->processes, (uint64_t)event->thread->pid);

    if (process)
        return process;
    process = NEW(struct process);
    process->pid = event->thread->pid;
    process->cause = event->start.cause == START_SIBLING ? START_ATTACHED : event->start.cause;
    process->began = event->time;
    map_put(&model->processes, (uint64_t)process->pid, process);
    return process;
}

static void begin_thread(struct model *model, const struct event *event)
{
    struct model_thread *creator = map_get(&model->threads, (uint64_t)event->start.creator);
    struct process *process = find_process(model, event);
    struct descriptor_table *shared = process->descriptors;
    struct model_thread *thread = NEW(struct model_thread);

    if (creator)
        shared = event->start.clone_flags & CLONE_FILES ? creator->descriptors : NULL;
    *thread =
        (struct model_thread){event->thread->tid, process,
                              shared ? table_hold(shared) : table_new(), event->thread->source};
    map_put(&model->threads, (uint64_t)thread->tid, thread);
    if (process->thread_count++ == 0)
        begin_process(model, thread, creator);
    NOTIFY(model, thread_began, thread);

    /* Until its exec, a launched program has our descriptors. */
    if (shared || !model->needs->descriptors || event->start.cause == START_LAUNCHED)
        return;
    if (creator)
        table_inherit(model, thread, creator->descriptors);
    else
        table_take_stock(model, thread,
                         process->cause == START_CREATED ? DESCRIPTOR_INHERITED : DESCRIPTOR_OLDER);
}

static void end_process(struct model *model, struct process *process)
{
    process->ended = model->now;
    process->cpu_time = MAX(process->cpu_time, 0);
    NOTIFY(model, process_ended, process);
    table_release(model, process->descriptors);
    map_remove(&model->processes, (uint64_t)process->pid);
    buffer_free(&process->command);
    free(process->executable);
    free(process);
}

static void end_thread(struct model *model, struct model_thread *thread)
{
    struct process *process = thread->process;

    NOTIFY(model, thread_ended, thread);
    map_remove(&model->threads, (uint64_t)thread->tid);
    table_release(model, thread->descriptors);
    free(thread);
    if (--process->thread_count == 0)
        end_process(model, process);
}

/* The kernel reports a leader's death last, with the status of the whole process. */
static void on_exit_event(struct model *model, struct model_thread *thread,
                          const struct event *event)
{
    struct process *process = thread->process;

    if (process->thread_count == 1) {
        process->has_exited = true;
        process->wait_status = event->wait_status;
        process->cpu_time += event->cpu_time;
    }
    end_thread(model, thread);
}

static void on_detach(struct model *model, struct model_thread *thread)
{
    if (thread->process->thread_count == 1) {
        thread->process->cpu_time += cpu_time_so_far(model, thread);
        if (model->needs->descriptors)
            table_prune(model, thread);
    }
    end_thread(model, thread);
}

/* A thread that execs goes on under the id of its leader, which ends. */
static struct model_thread *take_over(struct model *model, const struct event *event)
{
    struct model_thread *leader = map_get(&model->threads, (uint64_t)event->thread->tid);
    struct model_thread *caller = map_get(&model->threads, (uint64_t)event->exec.former_tid);

    if (!caller || caller == leader)
        return leader;
    if (leader) {
        leader->source = event->thread->source; /* its own has gone with it */
        end_thread(model, leader);
    }
    map_remove(&model->threads, (uint64_t)caller->tid);
    caller->tid = event->thread->tid;
    map_put(&model->threads, (uint64_t)caller->tid, caller);
    return caller;
}

static void on_exec(struct model *model, struct model_thread *thread, const char *path)
{
    struct process *process = thread->process;
    bool is_launch = process->cause == START_LAUNCHED && !process->has_execed;

    process->has_execed = true;
    set_executable(process, path);
    learn_command(thread);
    if (model->needs->descriptors) {
        table_unshare(model, thread);
        table_take_stock(model, thread, is_launch ? DESCRIPTOR_OLDER : DESCRIPTOR_UNSEEN);
    }
    NOTIFY(model, process_execed, thread);
}

static void dispatch(struct model *model, const struct event *event)
{
    struct model_thread *thread = event->kind == EVENT_EXEC
                                      ? take_over(model, event)
                                      : map_get(&model->threads, (uint64_t)event->thread->tid);

    if (!thread) {
        if (event->kind == EVENT_START)
            begin_thread(model, event);
        return;
    }
    thread->source = event->thread->source;
    if (event->kind == EVENT_CALL_BEGIN)
        call_begin(model, thread, event->call);
    else if (event->kind == EVENT_CALL_END)
        call_end(model, thread, event->call);
    else if (event->kind == EVENT_SIGNAL)
        NOTIFY(model, signalled, thread, event);
    else if (event->kind == EVENT_SAMPLE)
        NOTIFY(model, sampled, thread, event);
    else if (event->kind == EVENT_EXEC)
        on_exec(model, thread, event->exec.path);
    else if (event->kind == EVENT_EXIT)
        on_exit_event(model, thread, event);
    else if (event->kind == EVENT_DETACH)
        on_detach(model, thread);
}

void model_handle(struct model *model, const struct event *event)
{
    model->now = event->time;
    dispatch(model, event);
    NOTIFY(model, event, event);
}

nanoseconds model_deadline(const struct model *model)
{
    return model->parcels.count > 0 ? model->parcels.items[0].expires : 0;
}

void model_keep_time(struct model *model, nanoseconds now)
{
    model->now = now;
    parcels_expire(model, now);
}

void model_free(struct model *model)
{
    map_drain(struct model_thread, thread, &model->threads)
        end_thread(model, thread);
    parcels_expire(model, INT64_MAX);
    vector_free(&model->parcels);
    map_free(&model->processes);
    map_free(&model->threads);
    map_free(&model->calls);
    map_free(&model->sockets);
    decode_pool_free(&model->pool);
    decode_pool_free(&model->own_pool);
    free(model);
}
