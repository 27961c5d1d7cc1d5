/* Attaches to running threads. */
#include "engine/internal.h"

#include <errno.h>

enum { MAX_CHILDREN_NAMED = 32 };

typedef VECTOR(struct task *) task_list;

/* Returns 0 or an errno. */
static int seize(struct engine *engine, pid_t tid, pid_t pid, task_list *seized)
{
    int refusal = seize_thread(engine, &tid, pid);
    struct task *former_leader = task_find(engine, tid);

    /* It has not stopped yet, so it can stand for the thread that has taken its place. */
    if (former_leader)
        task_interrupt(former_leader);
    if (refusal || former_leader)
        return former_leader ? ESRCH : refusal;

    struct task *task = task_new(engine, tid, pid);
    task_set_creating(task, true);
    task_interrupt(task);
    vector_push(seized, task);
    return 0;
}

/* A thread that is gone, a zombie, or ours already through its creator needs no seizing. */
static bool is_harmless_refusal(pid_t tid)
{
    struct proc_status status;

    return !proc_read_status(tid, &status) || status.state == 'Z' || status.state == 'X' ||
           status.tracer == gettid();
}

/* A thread may create another until it has been seized, so this repeats until it finds none. */
static struct error *seize_all_threads(struct engine *engine, pid_t pid, task_list *seized)
{
    struct error *error = NULL;

    for (size_t before = SIZE_MAX; before != seized->count && !error;) {
        pid_list threads = proc_threads(pid);

        before = seized->count;
        vector_each(tid, &threads) {
            int refusal = error || task_find(engine, *tid) ? 0 : seize(engine, *tid, pid, seized);
            if (refusal && !is_harmless_refusal(*tid))
                error = refusal_explain(*tid, refusal, NULL);
        }
        vector_free(&threads);
    }
    return error;
}

static struct error *seize_target(struct engine *engine, pid_t tid, task_list *seized)
{
    struct proc_status status;
    struct error *error = NULL;

    if (task_find(engine, tid))
        return NULL;
    if (!proc_read_status(tid, &status))
        status = (struct proc_status){.pid = tid};
    if (status.pid == getpid() || status.pid == getppid())
        return error_new("cannot attach to %d: it is trace itself", tid);

    /* A leader that has exited is refused, yet its other threads may live on. */
    int refusal = seize(engine, tid, status.pid, seized);
    if (engine->options.follow_threads ? !refusal || status.state == 'Z'
                                       : !refusal && engine->bypass)
        error = seize_all_threads(engine, status.pid, seized);
    return error || seized->count > 0 ? error : refusal_explain(tid, refusal, NULL);
}

static bool is_listed(const pid_list *tids, pid_t tid)
{
    vector_each(listed, tids)
        if (*listed == tid)
            return true;
    return false;
}

/* A bypass needs every thread of a process, shown or not. wanted is NULL to show none. */
static void start_seized(struct engine *engine, const task_list *seized, const pid_list *wanted)
{
    vector_each(task, seized) {
        if (wanted && engine->options.follow_threads)
            task_show(*task,
                      (struct task_origin){.cause = task == seized->items ? START_ATTACHED
                                                                          : START_SIBLING},
                      seized->count);
        else if (wanted && is_listed(wanted, (*task)->thread.tid))
            task_show(*task, (struct task_origin){.cause = START_ATTACHED}, 1);
        task_announce(*task, (struct task_origin){.cause = START_ATTACHED});
    }
}

static size_t count_untraced(const struct engine *engine, pid_list ids, struct buffer *list)
{
    size_t count = 0;

    vector_each(id, &ids) {
        const struct task *task = task_find(engine, *id);
        if ((task && task->shown) || *id == getppid())
            continue;
        if (count++ < MAX_CHILDREN_NAMED)
            buffer_add_format(list, count == 1 ? "%d" : ",%d", *id);
    }
    vector_free(&ids);
    return count;
}

static void point_out_untraced(struct engine *engine, pid_t tid)
{
    const struct task *task = task_find(engine, tid);
    pid_t pid = task ? task->thread.pid : tid;
    auto_buffer struct buffer list = {0};

    size_t count =
        engine->options.follow_threads ? 0 : count_untraced(engine, proc_threads(pid), &list);
    if (count > 0)
        engine_notice(engine, "process %d has %zu other thread%s, which -f would trace too", pid,
                      count, count == 1 ? "" : "s");

    list.length = 0;
    count = count_untraced(engine, proc_children(pid), &list);
    if (count > 0)
        engine_notice(engine, "process %d already has %zu child%s, not traced without -p %s%s", pid,
                      count, count == 1 ? "" : "ren", buffer_text(&list),
                      count > MAX_CHILDREN_NAMED ? ",..." : "");
}

struct error *engine_attach(struct engine *engine, const pid_list *tids)
{
    auto_free task_list *seized = xcalloc(tids->count, sizeof *seized);
    struct error *error = tids->count > 0 ? support_check() : NULL;

    for (size_t i = 0; i < tids->count && !error; i++)
        error = seize_target(engine, tids->items[i], &seized[i]);
    for (size_t i = 0; i < tids->count; i++) {
        start_seized(engine, &seized[i], error ? NULL : tids);
        if (!error && engine->options.hints && seized[i].count > 0)
            point_out_untraced(engine, tids->items[i]);
        vector_free(&seized[i]);
    }
    return error;
}
