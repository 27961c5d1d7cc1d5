/* The main loop. */
#include "engine/internal.h"

#include "engine/wakeup.h"

#include <sys/prctl.h>

enum { MAX_NOTICES = 100 };

struct engine *engine_new(const struct engine_options *options, struct engine_client *client,
                          struct extension *extension)
{
    struct engine *engine = NEW(struct engine);
    struct proc_status self;

    engine->options = *options;
    engine->client = client;
    engine->extension = extension;
    if (prctl(PR_GET_SECCOMP) != 0)
        engine->harmless_filters = proc_read_status(getpid(), &self) ? self.seccomp_filters : 1;
    engine->ignores_syscalls =
        (!extension || extension->ignores_syscalls) && syscall_set_is_empty(&options->syscalls);
    engine_assign_duties(engine);
    return engine;
}

void engine_set_bypass(struct engine *engine, struct bypass *bypass)
{
    engine->bypass = bypass;
    engine->ignores_syscalls = false;
}

void engine_free(struct engine *engine)
{
    map_drain(struct task, task, &engine->tasks)
        task_free(task);
    map_free(&engine->tasks);
    vector_free(&engine->stops);
    map_free(&engine->queued);
    map_free(&engine->crowd.waiters);
    vector_free(&engine->strangers);
    dict_free(&engine->notices);
    free(engine);
}

void engine_notice(struct engine *engine, const char *format, ...)
{
    auto_buffer struct buffer message = {0};
    va_list args;

    va_start(args, format);
    buffer_add_vformat(&message, format, args);
    va_end(args);

    size_t given = engine->notices.chains.count;
    if (engine->state != ENGINE_TRACING || given > MAX_NOTICES ||
        dict_get(&engine->notices, buffer_text(&message)))
        return;
    dict_put(&engine->notices, buffer_text(&message), engine);
    engine->client->notice(engine->client, given < MAX_NOTICES ? buffer_text(&message)
                                                               : "further warnings are not shown");
}

void engine_wake_by(struct engine *engine, nanoseconds deadline)
{
    if (engine->wake_time == 0 || deadline < engine->wake_time) {
        engine->wake_time = deadline;
        wakeup_at(deadline);
    }
}

void engine_leave(struct engine *engine)
{
    engine->leave_requested = true;
}

void engine_kill(struct engine *engine)
{
    map_each(const struct task, task, &engine->tasks)
        kill(task->thread.pid, SIGKILL);
}

static void on_wakeup(struct engine *engine)
{
    wakeup_acknowledge();
    engine->wake_time = 0;
    if (engine->bypass)
        engine->bypass->catch_up(engine->bypass);
    restart_check_deadlines(engine);
    engine_end_holds(engine, clock_now());
    if (engine->state == ENGINE_TRACING)
        engine->client->wake(engine->client);
}

void engine_run(struct engine *engine)
{
    struct stop stop;

    wakeup_init();
    for (;;) {
        if (wakeup_is_due())
            on_wakeup(engine);
        engine_adopt_orphans(engine);
        engine_advance_freezing(engine);
        engine_advance_leaving(engine);
        if (engine->state == ENGINE_DONE)
            break;
        if (engine_next_stop(engine, &stop))
            engine_handle_stop(engine, stop);
    }
    wakeup_acknowledge();
}
