#include "output/json.h"

#include "desc/lookup.h"
#include "output/json_value.h"

#include <sys/wait.h>

struct json_sink {
    struct sink sink;
    struct logs *logs;
    struct json_options options;
    struct decode_pool pool;
    struct json_writer writer;
    struct arena scratch;
    struct buffer comm;
};

struct buffer *json_begin_line(struct log *log)
{
    if (log->fresh)
        json_add_header(&log->stream->buffer);
    log->fresh = false;
    return &log->stream->buffer;
}

/* Text from the program goes through the value writer, which keeps what is not UTF-8. */
static void add_bytes_member(struct json_sink *json, struct buffer *out, const char *key,
                             const char *text)
{
    json_add_value_member(&json->writer, out, key,
                          text ? value_bytes(&json->scratch, text, strlen(text)) : NULL);
}

static struct buffer *begin_event(struct json_sink *json, const struct event *event,
                                  const char *type, nanoseconds moment)
{
    const struct thread *thread = event->thread;
    struct buffer *out = json_begin_line(logs_get(json->logs, thread->tid));

    json->comm.length = 0;
    bool named = thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, 0, &json->comm);

    buffer_add_char(out, '{');
    json_add_text_member(out, "type", type);
    json_add_key(out, "time");
    json_add_time(out, clock_to_wall(moment));
    json_add_number_member(out, "pid", thread->pid);
    json_add_number_member(out, "tid", thread->tid);
    add_bytes_member(json, out, "comm", named ? buffer_text(&json->comm) : NULL);
    return out;
}

static void end_event(struct json_sink *json, const struct event *event)
{
    struct stream *stream = logs_get(json->logs, event->thread->tid)->stream;

    json_add_side_tables(&json->writer, &stream->buffer);
    buffer_add(&stream->buffer, "}\n");
    stream_commit(stream);
    arena_reset(&json->scratch);
}

/* Names stand for numbers that have none, so that the field stays a string. */
static void add_name_member(struct json_sink *json, struct buffer *out, const char *key, int number,
                            const char *name)
{
    json_add_value_member(
        &json->writer, out, key,
        number ? value_symbol(&json->scratch, (uint64_t)number, name, VALUE_SIGNED) : NULL);
}

static void add_signal_member(struct json_sink *json, struct buffer *out, const char *key,
                              int signal)
{
    add_name_member(json, out, key, signal, signal_name((uint64_t)signal));
}

static const struct value *result_of(struct json_sink *json, const struct call *call,
                                     const struct decoded_call *decoded)
{
    if (call->state != CALL_RETURNED || is_restart_error(call->error) || call->is_handler)
        return NULL;
    if (decoded->returns_address)
        return call->error ? NULL : value_address(&json->scratch, decoded->result->number);
    if (call->error)
        return value_integer(&json->scratch, (uint64_t)-1, VALUE_SIGNED);
    if (!call->library && decoded->result && decoded->result->kind != VALUE_INTEGER)
        return value_integer(&json->scratch, extend(call->result, call->abi->word_size, false), 0);
    return decoded->result;
}

static const char *status_of(const struct call *call, const struct decoded_call *decoded)
{
    if (call->state == CALL_DETACHED)
        return "detached";
    if (call->state == CALL_UNFINISHED)
        return "unfinished";
    if (call->state == CALL_UNWOUND)
        return "unwound";
    if (is_restart_error(call->error))
        return "interrupted";
    return decoded->failed ? "failed" : "successful";
}

static void add_tampering(struct buffer *out, unsigned tampered)
{
    static const char *const names[] = {"result", "args", "timing"};

    json_add_key(out, "tampered");
    buffer_add_char(out, '[');
    for (size_t bit = 0; bit < COUNT_OF(names); bit++) {
        if (tampered & 1U << bit) {
            json_add_separator(out);
            json_add_string(out, names[bit]);
        }
    }
    buffer_add_char(out, ']');
}

static struct value *text_or_null(struct arena *arena, const char *text)
{
    return text ? value_bytes(arena, text, strlen(text)) : value_address(arena, 0);
}

static struct value *frame_value(struct arena *arena, const struct stack_frame *frame)
{
    struct value *value = value_new(arena, VALUE_STRUCT);

    value_add(value, "pc", value_address(arena, frame->pc));
    value_add(value, "module", text_or_null(arena, frame->module));
    if (frame->module)
        value_add(value, "offset", value_integer(arena, frame->offset, 0));
    value_add(value, "function", text_or_null(arena, frame->function));
    if (frame->function)
        value_add(value, "function_offset", value_integer(arena, frame->function_offset, 0));
    if (frame->source) {
        value_add(value, "source", text_or_null(arena, frame->source));
        value_add(value, "line", value_integer(arena, frame->line, 0));
    }
    return value;
}

static void add_stack(struct json_sink *json, struct buffer *out, const struct stack *stack)
{
    if (!stack)
        return;

    struct value *frames = value_new(&json->scratch, VALUE_ARRAY);
    for (size_t i = 0; i < stack->count; i++)
        value_add(frames, NULL, frame_value(&json->scratch, &stack->frames[i]));
    frames->traits = stack->end == STACK_COMPLETE ? 0 : VALUE_TRUNCATED;
    json_add_value_member(&json->writer, out, "stack", frames);
}

static void add_location(struct json_sink *json, struct buffer *out, const struct call *call)
{
    if (json->options.syscall_numbers && !call->library)
        json_add_value_member(&json->writer, out, "number",
                              value_integer(&json->scratch, call->number, 0));
    if (json->options.addresses)
        json_add_value_member(&json->writer, out, "pc",
                              value_address(&json->scratch, call->return_address));
}

static void write_call(struct json_sink *json, const struct event *event,
                       const struct decoded_call *decoded)
{
    const struct call *call = event->call;
    struct buffer *out =
        begin_event(json, event, call->library ? "libcall" : "syscall", call->began);

    add_bytes_member(json, out, "name", call->name);
    if (call->library)
        add_bytes_member(json, out, "lib", call->library);
    if (call->symbol && call->symbol != call->name)
        add_bytes_member(json, out, "symbol", call->symbol);
    if (call->library || call->depth > 0)
        json_add_number_member(out, "depth", call->depth);
    if (call->abi != abis)
        json_add_text_member(out, "abi", call->abi->name);
    add_location(json, out, call);
    json_add_value_member(&json->writer, out, "args",
                          call->desc || !call->library ? decoded->arguments : NULL);
    json_add_value_member(&json->writer, out, "ret", result_of(json, call, decoded));
    if (decoded->note) {
        decoded->note->traits |= VALUE_VARIES;
        json_add_value_member(&json->writer, out, "note", decoded->note);
    }
    add_name_member(json, out, "errno", decoded->error, errno_name((uint64_t)decoded->error));
    json_add_text_member(out, "status", status_of(call, decoded));
    if (call->tampered)
        add_tampering(out, call->tampered);
    if (call->state == CALL_RETURNED)
        json_add_number_member(out, "duration_ns", call->ended - call->began);
    else
        json_add_text_member(out, "duration_ns", NULL);
    add_stack(json, out, call->stack);
    end_event(json, event);
}

static void on_call_end(struct json_sink *json, const struct event *event)
{
    struct decoded_call *decoded = event->call->view;

    decode_call_end(decoded, event->thread->source);
    if (json->options.statuses & call_status(event->call, decoded->failed))
        write_call(json, event, decoded);
    decode_call_release(&json->pool, decoded);
}

static void add_exit_members(struct json_sink *json, struct buffer *out, int status)
{
    if (WIFEXITED(status))
        json_add_number_member(out, "code", WEXITSTATUS(status));
    else
        json_add_text_member(out, "code", NULL);
    add_signal_member(json, out, "signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    json_add_key(out, "core_dumped");
    buffer_add(out, WIFSIGNALED(status) && WCOREDUMP(status) ? "true" : "false");
}

static void write_thread_event(struct json_sink *json, const struct event *event)
{
    static const char *const types[] = {
        [EVENT_START] = "start", [EVENT_SIGNAL] = "signal", [EVENT_STOP] = "stop",
        [EVENT_EXEC] = "exec",   [EVENT_EXIT] = "exit",     [EVENT_DETACH] = "detach",
    };
    static const char *const causes[] = {[START_LAUNCHED] = "launched",
                                         [START_ATTACHED] = "attached",
                                         [START_SIBLING] = "attached",
                                         [START_CREATED] = "created"};
    struct buffer *out = begin_event(json, event, types[event->kind], event->time);

    if (event->kind == EVENT_START) {
        json_add_text_member(out, "cause", causes[event->start.cause]);
    } else if (event->kind == EVENT_SIGNAL) {
        add_signal_member(json, out, "name", event->signal->si_signo);
        json_add_value_member(&json->writer, out, "siginfo",
                              decode_signal(&json->scratch, &json->pool.options, event->signal,
                                            event->thread->source));
    } else if (event->kind == EVENT_STOP) {
        add_signal_member(json, out, "name", event->stop_signal);
    } else if (event->kind == EVENT_EXEC) {
        add_bytes_member(json, out, "path", event->exec.path);
        json_add_number_member(out, "former_tid", event->exec.former_tid);
    } else if (event->kind == EVENT_EXIT) {
        add_exit_members(json, out, event->wait_status);
    }
    add_stack(json, out, event->stack);
    end_event(json, event);
}

static void handle(struct sink *sink, const struct event *event)
{
    struct json_sink *json = CONTAINER_OF(sink, struct json_sink, sink);

    if (event->kind == EVENT_CALL_BEGIN)
        event->call->view = decode_call_begin(&json->pool, event->call, event->thread->source);
    else if (event->kind == EVENT_CALL_END)
        on_call_end(json, event);
    else
        write_thread_event(json, event);

    if (event->kind == EVENT_EXIT || event->kind == EVENT_DETACH)
        logs_forget(json->logs, event->thread->tid);
    if (event->kind == EVENT_EXEC && event->exec.former_tid != event->thread->tid)
        logs_forget(json->logs, event->exec.former_tid);
}

static void finish(struct sink *sink)
{
    struct json_sink *json = CONTAINER_OF(sink, struct json_sink, sink);

    decode_pool_free(&json->pool);
    json_writer_free(&json->writer);
    arena_free(&json->scratch);
    buffer_free(&json->comm);
    free(json);
}

struct sink *json_sink_new(struct logs *logs, const struct json_options *options,
                           const struct decode_options *decoding)
{
    struct json_sink *json = NEW(struct json_sink);

    *json = (struct json_sink){
        .sink = {handle, finish}, .logs = logs, .options = *options, .pool.options = *decoding};
    json->pool.options.all_fields = true;
    return &json->sink;
}
