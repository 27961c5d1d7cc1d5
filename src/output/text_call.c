/* A call's line is begun when the call begins, so that a blocked call shows. If another line
 * comes before the call ends, the first is marked unfinished and later resumed. When calls are
 * chosen by how they end, the beginning is held back until that is known. */
#include "output/text_sink.h"

#include "desc/lookup.h"

struct text_call {
    struct decoded_call *decoded;
    struct text_progress progress;
    struct buffer held;
};

static void paint(const struct text_sink *text, struct buffer *out, enum color color)
{
    if (text->options.style.colored)
        color_switch(out, color);
}

static inline void add_call_name(const struct text_sink *text, struct buffer *out,
                                 const struct call *call)
{
    paint(text, out, COLOR_CALL);
    quote_name(out, call->name);
    paint(text, out, COLOR_PLAIN);
    if (call->library) {
        buffer_add_char(out, '@');
        quote_name(out, call->library);
    }
}

static inline void add_beginning(struct text_sink *text, struct buffer *out,
                                 const struct event *event)
{
    struct text_call *view = event->call->view;

    text_add_prefix(text, out, event->thread, event->call, event->call->began);
    add_call_name(text, out, event->call);
    buffer_add_char(out, '(');
    text_add_arguments(out, &text->options.style, view->decoded->arguments, false, &view->progress);
}

void text_on_call_begin(struct text_sink *text, const struct event *event)
{
    struct decoded_call *decoded =
        decode_call_begin(&text->pool, event->call, event->thread->source);
    struct text_call *view = ARENA_NEW(decoded->arena, struct text_call);

    view->decoded = decoded;
    event->call->view = view;
    if (text->statuses != STATUS_ANY) {
        add_beginning(text, &view->held, event);
        return;
    }

    struct line line = line_new(text, event->thread->tid);
    add_beginning(text, line.out, event);
    line_leave_open(text, line, event->thread->tid, event->call);
}

static struct line show_held(struct text_sink *text, const struct text_call *view, pid_t tid)
{
    struct line line = line_new(text, tid);

    buffer_add_bytes(line.out, view->held.bytes, view->held.length);
    return line;
}

void text_release_call(struct text_sink *text, const struct call *call, pid_t tid)
{
    struct text_call *view = call->view;

    if (view->held.length > 0 && (text->statuses & STATUS_DETACHED))
        line_leave_open(text, show_held(text, view, tid), tid, call);
    view->held.length = 0;
}

static struct line resume_line(struct text_sink *text, const struct event *event)
{
    const struct text_call *view = event->call->view;
    struct log *log = logs_get(text->logs, event->thread->tid);

    if (view->held.length > 0)
        return show_held(text, view, event->thread->tid);
    if (log->open.call == view)
        return line_continue(log);

    struct line line = line_begin(text, event);
    buffer_add(line.out, "<... ");
    add_call_name(text, line.out, event->call);
    buffer_add(line.out, " resumed>");
    return line;
}

static const char *restart_explanation(int error)
{
    switch (error) {
    case ERESTARTSYS:
        return "To be restarted if SA_RESTART is set";
    case ERESTARTNOINTR:
        return "To be restarted";
    case ERESTARTNOHAND:
        return "To be restarted if no handler";
    default:
        return "Interrupted by signal";
    }
}

static char *describe_error(int error, const char *name)
{
    return xasprintf("%s (%s)", name,
                     is_restart_error(error) ? restart_explanation(error) : strerror(error));
}

static void add_error(struct text_sink *text, struct buffer *out, int error)
{
    char *description = map_get(&text->errors, (uint64_t)error);
    const char *name = description ? NULL : errno_name((uint64_t)error);

    if (name) {
        description = describe_error(error, name);
        map_put(&text->errors, (uint64_t)error, description);
    }
    buffer_add_char(out, ' ');
    paint(text, out, COLOR_ERROR);
    if (description)
        buffer_add(out, description);
    else
        buffer_add_format(out, "(errno %d)", error);
    paint(text, out, COLOR_RESULT);
}

/* A note that only names the result has no need to repeat the number. */
static void add_note(struct buffer *out, struct text_style style, const struct value *note)
{
    if (note->kind == VALUE_ENUM || note->kind == VALUE_FLAGS || note->kind == VALUE_JOINED) {
        if (!note->first || (style.constants == CONSTANTS_RAW && note->kind != VALUE_ENUM))
            return;
        style.constants = CONSTANTS_NAMED;
    }
    buffer_add(out, " (");
    text_add_value(out, &style, note);
    buffer_add_char(out, ')');
}

static void add_tampering(struct buffer *out, unsigned tampered)
{
    if (tampered & TAMPERED_ARGUMENTS)
        buffer_add(out,
                   tampered & TAMPERED_RESULT ? " (INJECTED: args, retval)" : " (INJECTED: args)");
    else if (tampered & TAMPERED_RESULT)
        buffer_add(out, " (INJECTED)");
    if (tampered & TAMPERED_TIMING)
        buffer_add(out, " (DELAYED)");
}

static void add_result(struct text_sink *text, struct buffer *out, const struct call *call,
                       const struct decoded_call *decoded)
{
    if (call->error != 0)
        buffer_add(out, is_restart_error(call->error) ? "?" : "-1");
    else if (!decoded->result)
        buffer_add(out, "<void>");
    else if (!call->library && call->result == 0 && decoded->returns_address)
        buffer_add_char(out, '0');
    else
        text_add_value(out, &text->result_style, decoded->result);

    if (decoded->error != 0)
        add_error(text, out, decoded->error);
    if (decoded->note)
        add_note(out, text->result_style, decoded->note);
    if (call->tampered)
        add_tampering(out, call->tampered);
    if (text->options.durations) {
        buffer_add(out, " <");
        text_add_seconds(out, call->ended - call->began, 0, text->options.duration_digits);
        buffer_add_char(out, '>');
    }
}

static void write_end(struct text_sink *text, const struct event *event)
{
    const struct call *call = event->call;
    struct text_call *view = call->view;
    struct line line = resume_line(text, event);

    if (call->state == CALL_RETURNED)
        text_add_arguments(line.out, &text->options.style, view->decoded->arguments, true,
                           &view->progress);
    else if (!view->progress.complete || view->decoded->expects_note)
        buffer_add(line.out, " <unfinished ...>");
    line_close_arguments(text, line);
    paint(text, line.out, COLOR_RESULT);
    if (call->state == CALL_RETURNED)
        add_result(text, line.out, call, view->decoded);
    else
        buffer_add(line.out, call->state == CALL_UNWOUND ? "? (unwound)" : "?");
    paint(text, line.out, COLOR_PLAIN);

    /* A stack follows its call's first line, and the last too if that is long after. */
    if (view->held.length > 0 ||
        (line.log->open.call != view && call->ended - call->began >= BLOCKED_AFTER))
        text_add_stack(&line.log->trailer, call->stack);
    line_end(line);
    if (!number_set_is_empty(&text->options.dump_reads) ||
        !number_set_is_empty(&text->options.dump_writes))
        text_dump_transfer(text, event);
}

/* The line of a detached call stays open until the thread's own event. */
void text_on_call_end(struct text_sink *text, const struct event *event)
{
    struct text_call *view = event->call->view;
    struct log *log = logs_get(text->logs, event->thread->tid);

    decode_call_end(view->decoded, event->thread->source);
    if (event->call->state == CALL_DETACHED)
        text_release_call(text, event->call, event->thread->tid);
    else if (text->statuses & call_status(event->call, view->decoded->failed))
        write_end(text, event);
    if (log->open.call == view)
        log->open.call = NULL;
    if (view->held.bytes)
        buffer_free(&view->held);
    decode_call_release(&text->pool, view->decoded);
}
