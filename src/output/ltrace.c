/* Lines are opened, broken and ended by the text sink's code, and values are written by it too. */
#include "output/ltrace.h"

#include "desc/lookup.h"
#include "output/text_sink.h"

#include <inttypes.h>
#include <sys/wait.h>

enum { MICROSECOND_DIGITS = 6, GUESSED_ARGUMENTS = 4, LARGEST_DECIMAL_GUESS = 10000 };

struct ltrace_sink {
    struct text_sink text;
    struct ltrace_options options;
    pid_t launching; /* until the exec that starts the program, which is ours */
};

struct ltrace_call {
    struct decoded_call *decoded;
    struct text_progress progress;
    bool is_closed; /* its end needs no line */
};

static struct line begin_line(struct ltrace_sink *ltrace, const struct event *event,
                              remote_addr address)
{
    struct text_sink *text = &ltrace->text;
    pid_t tid = event->thread->tid;
    struct line line = line_new(text, tid);

    if (ltrace->options.all_threads || text->thread_count > 1)
        buffer_add_format(line.out, text->options.tid == TID_ALWAYS ? "%d " : "[pid %d] ", tid);
    if (text->options.time != TIME_NONE)
        text_add_wall_time(text, line.out, event->time);
    if (text->options.relative_time) {
        text_add_seconds(line.out, text_time_since_line(text, event->time), 3, MICROSECOND_DIGITS);
        buffer_add_char(line.out, ' ');
    }
    if (text->options.addresses)
        buffer_add_format(line.out, "[0x%" PRIx64 "] ", address);
    return line;
}

static struct line begin_call_line(struct ltrace_sink *ltrace, const struct event *event)
{
    struct line line = begin_line(ltrace, event, event->call->return_address);

    text_add_indent(&ltrace->text.options, line.out, event->call);
    return line;
}

/* For a signal, an exec or an exit, any of which may be the end of the thread's open call. */
static struct line begin_thread_line(struct ltrace_sink *ltrace, const struct event *event)
{
    line_abandon(&ltrace->text, event->thread->tid, "no return");
    return begin_line(ltrace, event,
                      event->kind == EVENT_EXIT ? UINT64_MAX : event->thread->location.pc);
}

void ltrace_add_name(struct buffer *out, const struct ltrace_options *options,
                     const struct call *call)
{
    if (call->library) {
        auto_free char *name = options->demangle ? options->demangle(call->symbol, true) : NULL;
        quote_name(out, name ?: call->symbol);
    } else if (call->desc) {
        buffer_add_format(out, "SYS_%s", call->name);
    } else {
        buffer_add_format(out, "SYS_%" PRIu64, call->number);
    }
}

static void add_callee(const struct ltrace_sink *ltrace, struct buffer *out,
                       const struct call *call)
{
    if (call->library && !call->is_entry && ltrace->options.callers) {
        quote_name(out, call->caller ?: "?");
        buffer_add(out, "->");
    }
    ltrace_add_name(out, &ltrace->options, call);
    if (call->library && call->is_entry && !call->in_executable) {
        buffer_add_char(out, '@');
        quote_name(out, call->library);
    }
}

/* A word of no known type is decimal if it is small. */
static void guess_base(struct value *word, const struct abi *abi)
{
    int64_t number = (int64_t)extend(word->number, abi->word_size, true);

    if (word->kind == VALUE_INTEGER && number >= -LARGEST_DECIMAL_GUESS &&
        number <= LARGEST_DECIMAL_GUESS) {
        word->number = (uint64_t)number;
        word->traits = VALUE_SIGNED;
    }
}

static void on_call_begin(struct ltrace_sink *ltrace, const struct event *event)
{
    struct text_sink *text = &ltrace->text;
    struct call *call = event->call;
    struct ltrace_call *view = NEW(struct ltrace_call);

    call->view = view;
    view->decoded = decode_call_begin(&text->pool, call, event->thread->source);
    view->is_closed = call->is_launch;
    if (view->is_closed)
        return;
    if (!call->desc)
        value_each(word, view->decoded->arguments)
            guess_base(word, call->abi);

    struct line line = begin_call_line(ltrace, event);
    add_callee(ltrace, line.out, call);
    buffer_add_char(line.out, '(');
    text_add_arguments(line.out, &text->options.style, view->decoded->arguments, false,
                       &view->progress);
    line_leave_open(text, line, event->thread->tid, call);
}

static struct line resume_line(struct ltrace_sink *ltrace, const struct event *event)
{
    struct log *log = logs_get(ltrace->text.logs, event->thread->tid);

    if (log->open.call == event->call->view)
        return line_continue(log);

    struct line line = begin_call_line(ltrace, event);
    buffer_add(line.out, "<... ");
    ltrace_add_name(line.out, &ltrace->options, event->call);
    buffer_add(line.out, " resumed> ");
    return line;
}

/* Scripts take the result to be the last word, so it has no errno or note after it. */
static void add_result(const struct text_options *options, struct buffer *out,
                       const struct call *call, struct value *result)
{
    struct text_style style = options->style;

    style.constants = CONSTANTS_RAW;
    if (result && !call->desc)
        guess_base(result, call->abi);
    if (call->error != 0)
        buffer_add_signed(out, -call->error);
    else if (result)
        text_add_value(out, &style, result);
    else
        buffer_add(out, "<void>");
    if (options->durations) {
        buffer_add(out, " <");
        text_add_seconds(out, call->ended - call->began, 0, MICROSECOND_DIGITS);
        buffer_add_char(out, '>');
    }
}

static void write_end(struct ltrace_sink *ltrace, const struct event *event)
{
    const struct text_options *options = &ltrace->text.options;
    const struct call *call = event->call;
    struct ltrace_call *view = call->view;
    struct line line = resume_line(ltrace, event);

    if (call->state == CALL_RETURNED)
        text_add_arguments(line.out, &options->style, view->decoded->arguments, true,
                           &view->progress);
    line_close_arguments(&ltrace->text, line);
    if (call->state == CALL_RETURNED)
        add_result(options, line.out, call, view->decoded->result);
    else
        buffer_add(line.out, "? (unwound)");
    line_end(line);
}

/* The line of a call whose end was not seen stays open, and the next line says how to mark it. */
static void on_call_end(struct ltrace_sink *ltrace, const struct event *event)
{
    const struct call *call = event->call;
    struct ltrace_call *view = call->view;
    struct log *log = logs_get(ltrace->text.logs, event->thread->tid);

    decode_call_end(view->decoded, event->thread->source);
    if (!view->is_closed && (call->state == CALL_RETURNED || call->state == CALL_UNWOUND))
        write_end(ltrace, event);
    if (log->open.call == view)
        log->open.call = NULL;
    decode_call_release(&ltrace->text.pool, view->decoded);
    free(view);
}

static void on_signal(struct ltrace_sink *ltrace, const struct event *event)
{
    struct line line = begin_thread_line(ltrace, event);

    buffer_add(line.out, "--- ");
    text_add_signal(line.out, event->signal->si_signo);
    buffer_add_format(line.out, " (%s) ---", strsignal(event->signal->si_signo));
    text_add_stack(&line.log->trailer, event->stack);
    line_end(line);
}

static void on_exec(struct ltrace_sink *ltrace, const struct event *event)
{
    struct ltrace_call *view = event->exec.call ? event->exec.call->view : NULL;

    if (event->thread->tid == ltrace->launching) {
        ltrace->launching = 0;
        return;
    }
    if (view)
        view->is_closed = true;
    if (event->exec.former_tid != event->thread->tid) {
        line_abandon(&ltrace->text, event->exec.former_tid, "no return");
        ltrace->text.thread_count--;
    }

    struct line line = begin_thread_line(ltrace, event);
    buffer_add(line.out, "--- Called exec() ---");
    line_end(line);
}

static void write_exit(struct ltrace_sink *ltrace, const struct event *event)
{
    struct line line = begin_thread_line(ltrace, event);

    if (WIFSIGNALED(event->wait_status)) {
        buffer_add(line.out, "+++ killed by ");
        text_add_signal(line.out, WTERMSIG(event->wait_status));
    } else {
        buffer_add_format(line.out, "+++ exited (status %d)", WEXITSTATUS(event->wait_status));
    }
    buffer_add(line.out, " +++");
    line_end(line);
}

/* A script that reads the status from the log must not find a thread's first. */
static void on_thread_exit(struct ltrace_sink *ltrace, const struct event *event)
{
    pid_t tid = event->thread->tid;

    if (tid != ltrace->launching && (ltrace->options.all_threads || tid == event->thread->pid))
        write_exit(ltrace, event);
    else
        line_abandon(&ltrace->text, tid, "no return");
    ltrace->text.thread_count--;
}

static void handle(struct sink *sink, const struct event *event)
{
    struct ltrace_sink *ltrace = CONTAINER_OF(sink, struct ltrace_sink, text.sink);

    switch (event->kind) {
    case EVENT_START:
        ltrace->text.thread_count++;
        if (event->start.cause == START_LAUNCHED)
            ltrace->launching = event->thread->tid;
        break;
    case EVENT_CALL_BEGIN:
        on_call_begin(ltrace, event);
        break;
    case EVENT_CALL_END:
        on_call_end(ltrace, event);
        break;
    case EVENT_SIGNAL:
        on_signal(ltrace, event);
        break;
    case EVENT_SAMPLE:
    case EVENT_STOP: /* its signal has had a line */
        break;
    case EVENT_EXEC:
        on_exec(ltrace, event);
        break;
    case EVENT_EXIT:
        on_thread_exit(ltrace, event);
        break;
    case EVENT_DETACH:
        line_abandon(&ltrace->text, event->thread->tid, "unfinished");
        ltrace->text.thread_count--;
        break;
    }
}

static void finish(struct sink *sink)
{
    struct ltrace_sink *ltrace = CONTAINER_OF(sink, struct ltrace_sink, text.sink);

    decode_pool_free(&ltrace->text.pool);
    free(ltrace);
}

struct sink *ltrace_sink_new(struct logs *logs, const struct ltrace_options *options,
                             const struct text_options *text, const struct decode_options *decoding)
{
    struct ltrace_sink *ltrace = NEW(struct ltrace_sink);

    ltrace->options = *options;
    ltrace->text = (struct text_sink){
        .sink = {handle, finish}, .logs = logs, .options = *text, .pool.options = *decoding};
    ltrace->text.options.style.hex = HEX_NEVER_FULL_OCTAL;
    ltrace->text.options.style.nil = true;
    ltrace->text.pool.options.guessed_arguments = GUESSED_ARGUMENTS;
    return &ltrace->text.sink;
}
