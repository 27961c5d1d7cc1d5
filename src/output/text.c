/* The text sink, and its lines about anything but calls. */
#include "output/text_sink.h"

#include "desc/lookup.h"

#include <sys/wait.h>

void text_add_signal(struct buffer *out, int signal)
{
    const char *name = signal_name((uint64_t)signal);

    if (name)
        buffer_add(out, name);
    else
        buffer_add_signed(out, signal);
}

static OUT_OF_LINE void on_signal(struct text_sink *text, const struct event *event)
{
    struct line line = line_begin(text, event);

    buffer_add(line.out, "--- ");
    if (event->kind == EVENT_STOP) {
        buffer_add(line.out, "stopped by ");
        text_add_signal(line.out, event->stop_signal);
    } else {
        text_add_signal(line.out, event->signal->si_signo);
        buffer_add_char(line.out, ' ');
        text_add_value(line.out, &text->options.style,
                       decode_signal(&text->scratch, &text->pool.options, event->signal,
                                     event->thread->source));
        arena_reset(&text->scratch);
    }
    buffer_add(line.out, " ---");
    text_add_stack(&line.log->trailer, event->stack);
    line_end(line);
}

static void forget_thread(struct text_sink *text, pid_t tid)
{
    text->thread_count--;
    logs_forget(text->logs, tid);
}

static OUT_OF_LINE void on_exec(struct text_sink *text, const struct event *event)
{
    pid_t former = event->exec.former_tid, tid = event->thread->tid;

    if (former == tid)
        return;

    auto_free char *reason = xasprintf("pid changed to %d", tid);
    if (event->exec.call && event->exec.call->view)
        text_release_call(text, event->exec.call, former);
    line_abandon(text, former, reason);
    forget_thread(text, former);
    if (!text->options.hide_thread_exec) {
        struct line line = line_begin(text, event);
        buffer_add_format(line.out, "+++ superseded by execve in pid %d +++", former);
        line_end(line);
    }
}

static OUT_OF_LINE void on_thread_exit(struct text_sink *text, const struct event *event)
{
    int status = event->wait_status;

    if (WIFSIGNALED(status) && number_set_has(&text->options.fatal_signals, WTERMSIG(status))) {
        struct line line = line_begin(text, event);
        buffer_add(line.out, "+++ killed by ");
        text_add_signal(line.out, WTERMSIG(status));
        buffer_add(line.out, WCOREDUMP(status) ? " (core dumped) +++" : " +++");
        line_end(line);
    } else if (WIFEXITED(status) && !text->options.hide_exits) {
        struct line line = line_begin(text, event);
        buffer_add_format(line.out, "+++ exited with %d +++", WEXITSTATUS(status));
        line_end(line);
    }
    forget_thread(text, event->thread->tid);
}

static void handle(struct sink *sink, const struct event *event)
{
    struct text_sink *text = CONTAINER_OF(sink, struct text_sink, sink);

    switch (event->kind) {
    case EVENT_START:
        text->thread_count++;
        logs_get(text->logs, event->thread->tid); /* a silent thread has a file too */
        break;
    case EVENT_CALL_BEGIN:
        text_on_call_begin(text, event);
        break;
    case EVENT_CALL_END:
        text_on_call_end(text, event);
        break;
    case EVENT_SIGNAL:
    case EVENT_STOP:
        on_signal(text, event);
        break;
    case EVENT_SAMPLE:
        break;
    case EVENT_EXEC:
        on_exec(text, event);
        break;
    case EVENT_EXIT:
        on_thread_exit(text, event);
        break;
    case EVENT_DETACH:
        line_abandon(text, event->thread->tid, "detached");
        forget_thread(text, event->thread->tid);
        break;
    }
}

static void finish(struct sink *sink)
{
    struct text_sink *text = CONTAINER_OF(sink, struct text_sink, sink);

    map_each(char, description, &text->errors)
        free(description);
    map_free(&text->errors);
    decode_pool_free(&text->pool);
    arena_free(&text->scratch);
    free(text);
}

struct sink *text_sink_new(struct logs *logs, const struct text_options *options,
                           const struct decode_options *decoding, unsigned statuses)
{
    struct text_sink *text = NEW(struct text_sink);

    *text = (struct text_sink){.sink = {handle, finish},
                               .logs = logs,
                               .options = *options,
                               .result_style = options->style,
                               .statuses = statuses,
                               .pool.options = *decoding};
    text->result_style.colored = false;
    return &text->sink;
}
