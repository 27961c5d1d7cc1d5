/* Counts calls. */
#include "report/summary_table.h"

#include "base/dict.h"
#include "decode/decode.h"
#include "output/json.h"
#include "output/quote.h"
#include "report/latency.h"

/* A program can make any number of different unknown syscalls. */
enum { MAX_UNKNOWN_ROWS = 1000 };

enum { RECENT_BITS = 8 };

struct summary {
    struct sink sink;
    struct log *log;
    struct summary_options options;
    table tables[TABLES];
    struct row *syscalls[MAX_ABIS][MAX_SYSCALLS];
    struct row *recent[1 << RECENT_BITS]; /* of functions, by a hash of where the name is */
    struct dict others;
    size_t unknown_rows;
    struct file_latencies files;
    struct buffer label;
    struct arena arena;
};

static const char *keep(struct summary *summary, const char *text)
{
    return text ? arena_copy(&summary->arena, text, strlen(text)) : NULL;
}

static OUT_OF_LINE struct row *add_row(struct summary *summary, const struct call *call,
                                       const char *name, const char *label)
{
    struct row *row = ARENA_NEW(&summary->arena, struct row);

    *row = (struct row){.name = keep(summary, name),
                        .library = keep(summary, call->library),
                        .label = keep(summary, label),
                        .abi = call->abi,
                        .number = call->number};
    if (summary->options.histograms) {
        row->latency = ARENA_NEW(&summary->arena, struct histogram);
        row->file_operation = file_operation_of(call);
    }
    vector_push(&summary->tables[call->library ? LIBRARY_TABLE : call->abi->index], row);
    return row;
}

static OUT_OF_LINE struct row *find_by_name(struct summary *summary, const struct call *call,
                                            const char *name)
{
    struct buffer *key = &summary->label;

    key->length = 0;
    buffer_add_char(key, call->library ? 'L' : (char)('0' + call->abi->index));
    quote_name(key, name);
    if (call->library) {
        buffer_add_char(key, '@');
        quote_name(key, call->library);
    }

    struct row *row = dict_get(&summary->others, buffer_text(key));
    if (row)
        return row;
    if (name == call->name && !call->library && summary->unknown_rows++ >= MAX_UNKNOWN_ROWS)
        return find_by_name(summary, call, "syscall_other");
    row = add_row(summary, call, name, buffer_text(key) + 1);
    dict_put(&summary->others, buffer_text(key), row);
    return row;
}

/* The names are compared, since their memory is reused once a library is unloaded. */
static OUT_OF_LINE struct row *find_function(struct summary *summary, const struct call *call)
{
    struct row **row = &summary->recent[hash_integer((uintptr_t)call->name) >> (64 - RECENT_BITS)];

    if (!*row || strcmp((*row)->name, call->name) != 0 ||
        strcmp((*row)->library, call->library) != 0)
        *row = find_by_name(summary, call, call->name);
    return *row;
}

static struct row *find_row(struct summary *summary, const struct call *call)
{
    if (call->library)
        return find_function(summary, call);
    if (!call->desc)
        return find_by_name(summary, call, call->name);

    struct row **row = &summary->syscalls[call->abi->index][call->desc->index];
    if (!*row)
        *row = add_row(summary, call, call->name, call->name);
    return *row;
}

/* As in strace, a syscall counts only once it has returned. */
static void handle(struct sink *sink, const struct event *event)
{
    struct summary *summary = CONTAINER_OF(sink, struct summary, sink);

    if (event->kind != EVENT_CALL_END)
        return;

    const struct call *call = event->call;
    bool returned = call->state == CALL_RETURNED, failed = returned && decode_call_failed(call);
    if ((!returned && !call->library) || !(summary->options.statuses & call_status(call, failed)))
        return;

    nanoseconds overhead = summary->options.overhead;
    nanoseconds wall = MAX(call->ended - call->began - overhead, 0);
    nanoseconds time =
        call->library || summary->options.wall_clock ? wall : MAX(call->system_time - overhead, 0);
    struct row *row = find_row(summary, call);
    tally_add(&row->tally, &(struct tally){1,
                                           failed,
                                           {time, time, time},
                                           {wall, wall, wall},
                                           MAX(time - call->nested_time, 0),
                                           call->is_recursive ? time : 0});
    if (row->latency)
        histogram_add(row->latency, &summary->arena, wall);
    if (row->file_operation)
        file_latencies_add(&summary->files, event, row->file_operation, wall);
}

static void finish(struct sink *sink)
{
    struct summary *summary = CONTAINER_OF(sink, struct summary, sink);

    for (size_t i = 0; i < TABLES; i++)
        table_sort(&summary->tables[i], summary->options.order);

    /* A period can end while a call's line is open. */
    log_break_line(summary->log);
    if (summary->options.json)
        tables_write_json(json_begin_line(summary->log), summary->tables, &summary->files,
                          &summary->options);
    else
        tables_write_text(&summary->log->stream->buffer, summary->tables, &summary->files,
                          &summary->options);
    stream_commit(summary->log->stream);
    summary_sink_discard(sink);
}

void summary_sink_discard(struct sink *sink)
{
    struct summary *summary = CONTAINER_OF(sink, struct summary, sink);

    for (size_t i = 0; i < TABLES; i++)
        vector_free(&summary->tables[i]);
    file_latencies_free(&summary->files);
    dict_free(&summary->others);
    buffer_free(&summary->label);
    arena_free(&summary->arena);
    free(summary);
}

struct sink *summary_sink_new(struct log *log, const struct summary_options *options)
{
    struct summary *summary = NEW(struct summary);

    summary->sink = (struct sink){handle, finish};
    summary->log = log;
    summary->options = *options;
    return &summary->sink;
}
