#include "output/perfetto.h"

#include "base/map.h"
#include "desc/lookup.h"
#include "output/json_event.h"

/* Viewers differ over which of two names counts, so a track is named once, when it ends. */
struct track {
    pid_t pid, tid;
    struct buffer name;
};

/* A thread that execs changes its id, and the call stays on the track where it began. */
struct slice {
    struct decoded_call *decoded;
    pid_t tid;
};

struct perfetto {
    struct sink sink;
    struct stream *stream;
    unsigned statuses;
    bool has_events;
    struct map tracks; /* by tid */
    struct decode_pool pool;
    struct json_writer writer;
    struct buffer comm;
};

static void add_microseconds(struct buffer *out, const char *key, nanoseconds time)
{
    json_add_number_member(out, key, time / MICROSECOND);
    buffer_add_char(out, '.');
    buffer_add_digits(out, (uint64_t)(time % MICROSECOND), 10, 3);
}

static void add_opening(struct buffer *out)
{
    buffer_add(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
}

struct heading {
    const char *phase, *category, *name;
    pid_t pid, tid;
    nanoseconds time;
};

static struct buffer *begin_event(struct perfetto *perfetto, struct heading heading)
{
    struct buffer *out = &perfetto->stream->buffer;

    if (perfetto->has_events)
        buffer_add(out, ",\n");
    else
        add_opening(out);
    perfetto->has_events = true;
    buffer_add_char(out, '{');
    json_add_text_member(out, "ph", heading.phase);
    json_add_text_member(out, "cat", heading.category);
    json_add_text_member(out, "name", heading.name);
    json_add_number_member(out, "pid", heading.pid);
    json_add_number_member(out, "tid", heading.tid);
    add_microseconds(out, "ts", heading.time);
    return out;
}

static void end_event(struct perfetto *perfetto)
{
    json_add_side_tables(&perfetto->writer, &perfetto->stream->buffer);
    buffer_add(&perfetto->stream->buffer, "}}");
    stream_commit(perfetto->stream);
}

static void write_name(struct perfetto *perfetto, struct track *track, const char *of_what)
{
    struct buffer *out =
        begin_event(perfetto, (struct heading){"M", "__metadata", of_what, track->pid, track->tid});

    json_open_object(out, "args");
    json_add_text_member(out, "name", buffer_text(&track->name));
    end_event(perfetto);
}

static void update_track(struct perfetto *perfetto, const struct thread *thread)
{
    struct track *track = map_get(&perfetto->tracks, (uint64_t)thread->tid);

    if (!track) {
        track = NEW(struct track);
        *track = (struct track){.pid = thread->pid, .tid = thread->tid};
        map_put(&perfetto->tracks, (uint64_t)thread->tid, track);
    }
    perfetto->comm.length = 0;
    if (thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, 0, &perfetto->comm)) {
        track->name.length = 0;
        buffer_add(&track->name, buffer_text(&perfetto->comm));
    }
}

static void end_track(struct perfetto *perfetto, pid_t tid)
{
    struct track *track = map_get(&perfetto->tracks, (uint64_t)tid);

    if (!track)
        return;
    if (track->tid == track->pid)
        write_name(perfetto, track, "process_name");
    write_name(perfetto, track, "thread_name");
    map_remove(&perfetto->tracks, (uint64_t)tid);
    buffer_free(&track->name);
    free(track);
}

static void on_call_begin(struct perfetto *perfetto, const struct event *event)
{
    struct slice *slice = NEW(struct slice);

    slice->decoded = decode_call_begin(&perfetto->pool, event->call, event->thread->source);
    slice->tid = event->thread->tid;
    event->call->view = slice;
}

static void write_slice(struct perfetto *perfetto, const struct event *event)
{
    const struct call *call = event->call;
    const struct slice *slice = call->view;
    struct buffer *out = begin_event(
        perfetto, (struct heading){"X", call->library ? "libcall" : "syscall", call->name,
                                   event->thread->pid, slice->tid, call->began});

    add_microseconds(out, "dur", MAX(call->ended - call->began, 0));
    json_open_object(out, "args");
    if (call->library)
        json_add_bytes_member(&perfetto->writer, out, "lib", call->library);
    json_add_call_members(&perfetto->writer, out, call, slice->decoded);
    end_event(perfetto);
}

static void on_call_end(struct perfetto *perfetto, const struct event *event)
{
    struct slice *slice = event->call->view;

    decode_call_end(slice->decoded, event->thread->source);
    if (perfetto->statuses & call_status(event->call, slice->decoded->failed))
        write_slice(perfetto, event);
    decode_call_release(&perfetto->pool, slice->decoded);
    free(slice);
}

static void write_instant(struct perfetto *perfetto, const struct event *event,
                          const char *category, const char *name)
{
    const struct thread *thread = event->thread;
    struct buffer *out = begin_event(
        perfetto, (struct heading){"I", category, name, thread->pid, thread->tid, event->time});

    json_add_text_member(out, "s", "t");
    json_open_object(out, "args");
    json_add_event_members(&perfetto->writer, out, event, &perfetto->pool.options);
    end_event(perfetto);
}

static void handle(struct sink *sink, const struct event *event)
{
    struct perfetto *perfetto = CONTAINER_OF(sink, struct perfetto, sink);
    pid_t tid = event->thread->tid;

    update_track(perfetto, event->thread);
    switch (event->kind) {
    case EVENT_CALL_BEGIN:
        on_call_begin(perfetto, event);
        break;
    case EVENT_CALL_END:
        on_call_end(perfetto, event);
        break;
    case EVENT_START:
        write_instant(perfetto, event, "thread", "start");
        break;
    case EVENT_SIGNAL:
        write_instant(perfetto, event, "signal",
                      signal_name((uint64_t)event->signal->si_signo) ?: "signal");
        break;
    case EVENT_STOP:
        write_instant(perfetto, event, "signal", "stopped");
        break;
    case EVENT_EXEC:
        write_instant(perfetto, event, "thread", "exec");
        if (event->exec.former_tid != tid)
            end_track(perfetto, event->exec.former_tid);
        break;
    case EVENT_EXIT:
    case EVENT_DETACH:
        write_instant(perfetto, event, "thread", event->kind == EVENT_EXIT ? "exit" : "detach");
        end_track(perfetto, tid);
        break;
    default:
        break;
    }
}

static void finish(struct sink *sink)
{
    struct perfetto *perfetto = CONTAINER_OF(sink, struct perfetto, sink);

    if (!perfetto->has_events)
        add_opening(&perfetto->stream->buffer);
    buffer_add(&perfetto->stream->buffer, "\n]}\n");
    stream_commit(perfetto->stream);
    map_free(&perfetto->tracks);
    decode_pool_free(&perfetto->pool);
    json_writer_free(&perfetto->writer);
    buffer_free(&perfetto->comm);
    free(perfetto);
}

struct sink *perfetto_sink_new(struct stream *stream, unsigned statuses,
                               const struct decode_options *decoding)
{
    struct perfetto *perfetto = NEW(struct perfetto);

    *perfetto = (struct perfetto){.sink = {handle, finish},
                                  .stream = stream,
                                  .statuses = statuses,
                                  .pool.options = *decoding};
    perfetto->pool.options.all_fields = true;
    return &perfetto->sink;
}
