#include "output/json.h"

#include "output/json_event.h"

struct json_sink {
    struct sink sink;
    struct logs *logs;
    struct json_options options;
    struct decode_pool pool;
    struct json_writer writer;
    struct buffer comm;
    struct wall_clock clock;
};

struct buffer *json_begin_line(struct log *log)
{
    if (log->fresh)
        json_add_header(&log->stream->buffer);
    log->fresh = false;
    return &log->stream->buffer;
}

static struct buffer *begin_event(struct json_sink *json, const struct event *event,
                                  const char *type, nanoseconds moment)
{
    const struct thread *thread = event->thread;
    struct buffer *out = json_begin_line(logs_get(json->logs, thread->tid));

    json->comm.length = 0;
    bool named = thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, 0, &json->comm);

    json_begin_object(out, type);
    json_add_key(out, "time");
    json_add_time_by(&json->clock, out, wall_clock_at(&json->clock, moment));
    json_add_number_member(out, "pid", thread->pid);
    json_add_number_member(out, "tid", thread->tid);
    json_add_bytes_member(&json->writer, out, "comm", named ? buffer_text(&json->comm) : NULL);
    return out;
}

static void end_event(struct json_sink *json, const struct event *event)
{
    struct stream *stream = logs_get(json->logs, event->thread->tid)->stream;

    json_end_object(&json->writer, &stream->buffer);
    stream_commit(stream);
}

static void add_location(struct json_sink *json, struct buffer *out, const struct call *call)
{
    if (json->options.syscall_numbers && !call->library)
        json_add_value_member(&json->writer, out, "number",
                              value_integer(&json->writer.scratch, call->number, 0));
    if (json->options.addresses)
        json_add_value_member(&json->writer, out, "pc",
                              value_address(&json->writer.scratch, call->return_address));
}

static void write_call(struct json_sink *json, const struct event *event,
                       const struct decoded_call *decoded)
{
    const struct call *call = event->call;
    struct buffer *out =
        begin_event(json, event, call->library ? "libcall" : "syscall", call->began);

    json_add_bytes_member(&json->writer, out, "name", call->name);
    if (call->library)
        json_add_bytes_member(&json->writer, out, "lib", call->library);
    if (call->symbol && call->symbol != call->name)
        json_add_bytes_member(&json->writer, out, "symbol", call->symbol);
    if (call->library || call->depth > 0)
        json_add_number_member(out, "depth", call->depth);
    if (call->abi != abis)
        json_add_text_member(out, "abi", call->abi->name);
    add_location(json, out, call);
    json_add_call_members(&json->writer, out, call, decoded);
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

static void write_thread_event(struct json_sink *json, const struct event *event)
{
    static const char *const types[] = {
        [EVENT_START] = "start", [EVENT_SIGNAL] = "signal", [EVENT_STOP] = "stop",
        [EVENT_EXEC] = "exec",   [EVENT_EXIT] = "exit",     [EVENT_DETACH] = "detach",
    };
    struct buffer *out = begin_event(json, event, types[event->kind], event->time);

    json_add_event_members(&json->writer, out, event, &json->pool.options);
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
