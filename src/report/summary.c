#include "report/summary.h"

#include "base/dict.h"
#include "decode/decode.h"
#include "output/json.h"
#include "output/json_syntax.h"
#include "output/quote.h"

#include <inttypes.h>

/* A program can make any number of different unknown syscalls. */
enum { MAX_UNKNOWN_ROWS = 1000 };

struct row {
    const char *name, *library, *label;
    const struct abi *abi;
    uint64_t number, calls, errors;
    nanoseconds total, shortest, longest;
};

typedef VECTOR(struct row *) table;

enum { LIBRARY_TABLE = MAX_ABIS, TABLES };

struct summary {
    struct sink sink;
    struct log *log;
    struct summary_options options;
    table tables[TABLES]; /* the syscalls of each ABI, then library calls */
    struct row *syscalls[MAX_ABIS][MAX_SYSCALLS];
    struct dict others;
    size_t unknown_rows;
    struct buffer label;
    struct arena arena;
};

static const char *keep(struct summary *summary, const char *text)
{
    return text ? arena_copy(&summary->arena, text, strlen(text)) : NULL;
}

static struct row *add_row(struct summary *summary, const struct call *call, const char *name,
                           const char *label)
{
    struct row *row = ARENA_NEW(&summary->arena, struct row);

    *row = (struct row){.name = keep(summary, name),
                        .library = keep(summary, call->library),
                        .label = keep(summary, label),
                        .abi = call->abi,
                        .number = call->number,
                        .shortest = INT64_MAX};
    vector_push(&summary->tables[call->library ? LIBRARY_TABLE : call->abi->index], row);
    return row;
}

static struct row *find_by_name(struct summary *summary, const struct call *call, const char *name)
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

static struct row *find_row(struct summary *summary, const struct call *call)
{
    if (call->library || !call->desc)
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
    if ((!returned && !call->library) || !outcome_matches(summary->options.outcomes, call, failed))
        return;

    struct row *row = find_row(summary, call);
    nanoseconds time = call->library || summary->options.wall_clock ? call->ended - call->began
                                                                    : MAX(call->system_time, 0);
    row->calls++;
    row->errors += failed;
    row->total += time;
    row->shortest = MIN(row->shortest, time);
    row->longest = MAX(row->longest, time);
}

static nanoseconds average(const struct row *row)
{
    return row->calls > 0 ? row->total / (nanoseconds)row->calls : 0;
}

static int compare_by(enum summary_order order, const struct row *a, const struct row *b)
{
    switch (order) {
    case ORDER_TIME:
        return COMPARE(b->total, a->total);
    case ORDER_MIN_TIME:
        return COMPARE(b->shortest, a->shortest);
    case ORDER_MAX_TIME:
        return COMPARE(b->longest, a->longest);
    case ORDER_AVERAGE_TIME:
        return COMPARE(average(b), average(a));
    case ORDER_CALLS:
        return COMPARE(b->calls, a->calls);
    case ORDER_ERRORS:
        return COMPARE(b->errors, a->errors);
    case ORDER_NAME:
        return strcmp(a->label, b->label);
    default:
        return COMPARE(a->number, b->number);
    }
}

static int compare_rows(const void *left, const void *right, void *order)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

    return compare_by(*(enum summary_order *)order, a, b)
               ?: compare_by(ORDER_NUMBER, a, b) ?: compare_by(ORDER_NAME, a, b);
}

static void add_to_total(struct row *total, const table *rows)
{
    vector_each(row, rows) {
        total->calls += (*row)->calls;
        total->errors += (*row)->errors;
        total->total += (*row)->total;
    }
}

enum column { SHARE, SECONDS, AVERAGE, CALLS, ERRORS, NAME, COLUMNS };

static void write_text_row(struct buffer *out, const int *widths, const struct row *row,
                           double share)
{
    buffer_add_format(out, "%*.2f %*.6f %*" PRId64 " %*" PRIu64 " %*.0" PRIu64 " %s\n",
                      widths[SHARE], share, widths[SECONDS], (double)row->total / SECOND,
                      widths[AVERAGE], average(row) / MICROSECOND, widths[CALLS], row->calls,
                      widths[ERRORS], row->errors, row->label);
}

static void write_rule(struct buffer *out, const int *widths)
{
    for (enum column column = 0; column < COLUMNS; column++) {
        buffer_add_repeated(out, '-', (size_t)widths[column]);
        buffer_add_char(out, column == NAME ? '\n' : ' ');
    }
}

static int digits(uint64_t number)
{
    return snprintf(NULL, 0, "%" PRIu64, number);
}

static void write_text_table(struct buffer *out, const table *rows, const char *kind)
{
    int widths[COLUMNS] = {6, 11, 11, 9, 9, 16};
    struct row total = {.label = "total"};

    add_to_total(&total, rows);
    widths[SECONDS] = MAX(widths[SECONDS], digits((uint64_t)(total.total / SECOND)) + 7);
    widths[CALLS] = MAX(widths[CALLS], digits(total.calls));
    widths[ERRORS] = MAX(widths[ERRORS], digits(total.errors));
    vector_each(row, rows) {
        widths[AVERAGE] = MAX(widths[AVERAGE], digits((uint64_t)(average(*row) / MICROSECOND)));
        widths[NAME] = MAX(widths[NAME], (int)strlen((*row)->label) + 1);
    }

    buffer_add_format(out, "%% time %*s %*s %*s %*s %s\n", widths[SECONDS], "seconds",
                      widths[AVERAGE], "usecs/call", widths[CALLS], "calls", widths[ERRORS],
                      "errors", kind);
    write_rule(out, widths);
    vector_each(row, rows)
        write_text_row(out, widths, *row,
                       total.total > 0 ? 100 * (double)(*row)->total / (double)total.total : 0);
    write_rule(out, widths);
    write_text_row(out, widths, &total, 100);
}

static void write_text(struct summary *summary)
{
    struct buffer *out = &summary->log->stream->buffer;

    for (size_t i = 0; i < TABLES; i++) {
        if (summary->tables[i].count == 0)
            continue;
        if (i > 0 && i < abi_count)
            buffer_add_format(out, "System call usage summary for %u bit mode:\n",
                              8 * abis[i].word_size);
        write_text_table(out, &summary->tables[i], i == LIBRARY_TABLE ? "function" : "syscall");
    }
}

static void write_json_counts(struct buffer *out, const struct row *row)
{
    json_add_number_member(out, "calls", (int64_t)row->calls);
    json_add_number_member(out, "errors", (int64_t)row->errors);
    json_add_number_member(out, "total_ns", row->total);
}

static void write_json_row(struct buffer *out, const struct row *row)
{
    json_add_separator(out);
    buffer_add_char(out, '{');
    json_add_text_member(out, "name", row->name);
    if (row->library)
        json_add_text_member(out, "lib", row->library);
    else if (row->abi != abis)
        json_add_text_member(out, "abi", row->abi->name);
    write_json_counts(out, row);
    json_add_number_member(out, "min_ns", row->shortest);
    json_add_number_member(out, "max_ns", row->longest);
    buffer_add_char(out, '}');
}

static void write_json(struct summary *summary)
{
    struct buffer *out = json_begin_line(summary->log);
    struct row total = {0};

    buffer_add_char(out, '{');
    json_add_text_member(out, "type", "summary");
    json_add_key(out, "time");
    json_add_time(out, clock_to_wall(clock_now()));
    json_add_text_member(out, "clock", summary->options.wall_clock ? "wall" : "system");
    json_add_key(out, "rows");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < TABLES; i++) {
        add_to_total(&total, &summary->tables[i]);
        vector_each(row, &summary->tables[i])
            write_json_row(out, *row);
    }
    buffer_add_char(out, ']');
    write_json_counts(out, &total);
    buffer_add(out, "}\n");
}

static void finish(struct sink *sink)
{
    struct summary *summary = CONTAINER_OF(sink, struct summary, sink);

    for (size_t i = 0; i < TABLES; i++)
        if (summary->tables[i].count > 0)
            qsort_r(summary->tables[i].items, summary->tables[i].count, sizeof(struct row *),
                    compare_rows, &summary->options.order);
    if (summary->options.json)
        write_json(summary);
    else
        write_text(summary);

    for (size_t i = 0; i < TABLES; i++)
        vector_free(&summary->tables[i]);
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
