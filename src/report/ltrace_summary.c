#include "report/ltrace_summary.h"

#include "base/dict.h"

#include <inttypes.h>

#define RULE "------ ----------- ----------- --------- --------------------\n"

struct count {
    const char *name;
    uint64_t calls;
    nanoseconds time;
};

struct ltrace_summary {
    struct sink sink;
    struct log *log;
    struct ltrace_options options;
    VECTOR(struct count *) counts;
    struct dict by_name;
    struct buffer name;
    struct arena arena;
};

static struct count *find_count(struct ltrace_summary *summary, const struct call *call)
{
    summary->name.length = 0;
    ltrace_add_name(&summary->name, &summary->options, call);

    const char *name = buffer_text(&summary->name);
    struct count *count = dict_get(&summary->by_name, name);
    if (count)
        return count;
    count = ARENA_NEW(&summary->arena, struct count);
    *count = (struct count){.name = arena_copy(&summary->arena, name, summary->name.length)};
    dict_put(&summary->by_name, name, count);
    vector_push(&summary->counts, count);
    return count;
}

/* As in ltrace, a call counts only once it has returned, and with the time of those inside it. */
static void handle(struct sink *sink, const struct event *event)
{
    if (event->kind != EVENT_CALL_END || event->call->state != CALL_RETURNED ||
        event->call->is_launch)
        return;

    struct count *count = find_count(CONTAINER_OF(sink, struct ltrace_summary, sink), event->call);
    count->calls++;
    count->time += event->call->ended - event->call->began;
}

static int compare_counts(const void *left, const void *right)
{
    const struct count *a = *(struct count *const *)left, *b = *(struct count *const *)right;

    return COMPARE(b->time, a->time) ?: strcmp(a->name, b->name);
}

static void write_table(struct buffer *out, const struct ltrace_summary *summary)
{
    struct count total = {0};

    vector_each(count, &summary->counts) {
        total.calls += (*count)->calls;
        total.time += (*count)->time;
    }
    buffer_add(out, "% time     seconds  usecs/call     calls      function\n" RULE);
    vector_each(count, &summary->counts) {
        struct count row = **count;
        buffer_add_format(out, "%6.2f %11.6f %11" PRIu64 " %9" PRIu64 " %s\n",
                          100 * (double)row.time / (double)MAX(total.time, 1),
                          (double)row.time / SECOND, (uint64_t)(row.time / MICROSECOND) / row.calls,
                          row.calls, row.name);
    }
    buffer_add_format(out, RULE "100.00 %11.6f %21" PRIu64 " total\n", (double)total.time / SECOND,
                      total.calls);
}

static void finish(struct sink *sink)
{
    struct ltrace_summary *summary = CONTAINER_OF(sink, struct ltrace_summary, sink);

    vector_sort(&summary->counts, compare_counts);
    write_table(&summary->log->stream->buffer, summary);
    stream_commit(summary->log->stream);
    vector_free(&summary->counts);
    dict_free(&summary->by_name);
    buffer_free(&summary->name);
    arena_free(&summary->arena);
    free(summary);
}

struct sink *ltrace_summary_new(struct log *log, const struct ltrace_options *options)
{
    struct ltrace_summary *summary = NEW(struct ltrace_summary);

    *summary = (struct ltrace_summary){.sink = {handle, finish}, .log = log, .options = *options};
    return &summary->sink;
}
