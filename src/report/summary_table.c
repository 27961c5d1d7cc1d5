#include "report/summary_table.h"

#include "output/json_syntax.h"
#include "report/latency.h"

#include <inttypes.h>

enum unit { UNIT_PERCENT, UNIT_SECONDS, UNIT_MICROSECONDS, UNIT_COUNT, UNIT_NONZERO, UNIT_NAME };

static const struct {
    const char *heading;
    int width; /* at least */
    enum unit unit;
} columns[] = {
    [MEASURE_SHARE] = {"% time", 6, UNIT_PERCENT},
    [MEASURE_TOTAL] = {"seconds", 11, UNIT_SECONDS},
    [MEASURE_SELF] = {"self", 11, UNIT_SECONDS},
    [MEASURE_SHORTEST] = {"shortest", 8, UNIT_SECONDS},
    [MEASURE_LONGEST] = {"longest", 8, UNIT_SECONDS},
    [MEASURE_AVERAGE] = {"usecs/call", 11, UNIT_MICROSECONDS},
    [MEASURE_WALL_TOTAL] = {"wall-total", 11, UNIT_SECONDS},
    [MEASURE_WALL_SHORTEST] = {"wall-min", 8, UNIT_SECONDS},
    [MEASURE_WALL_LONGEST] = {"wall-max", 8, UNIT_SECONDS},
    [MEASURE_WALL_AVERAGE] = {"wall-avg", 11, UNIT_MICROSECONDS},
    [MEASURE_CALLS] = {"calls", 9, UNIT_COUNT},
    [MEASURE_ERRORS] = {"errors", 9, UNIT_NONZERO},
    [MEASURE_NAME] = {NULL, 16, UNIT_NAME},
};

/* Each moment counts once, though several functions were running. */
static void add_rows(struct tally *sum, const table *rows)
{
    vector_each(row, rows)
        tally_add(sum, &(*row)->tally);
    sum->repeated = sum->time.total - sum->self;
}

static int64_t measure_of(const struct tally *tally, enum measure measure)
{
    int64_t calls = (int64_t)MAX(tally->calls, 1);
    const int64_t values[MEASURES] = {
        [MEASURE_SHARE] = tally->time.total - tally->repeated,
        [MEASURE_TOTAL] = tally->time.total - tally->repeated,
        [MEASURE_SELF] = tally->self,
        [MEASURE_SHORTEST] = tally->time.shortest,
        [MEASURE_LONGEST] = tally->time.longest,
        [MEASURE_AVERAGE] = tally->time.total / calls,
        [MEASURE_WALL_TOTAL] = tally->wall.total,
        [MEASURE_WALL_SHORTEST] = tally->wall.shortest,
        [MEASURE_WALL_LONGEST] = tally->wall.longest,
        [MEASURE_WALL_AVERAGE] = tally->wall.total / calls,
        [MEASURE_CALLS] = (int64_t)tally->calls,
        [MEASURE_ERRORS] = (int64_t)tally->errors,
    };

    return values[measure];
}

static int compare_rows(const void *left, const void *right, void *by)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    enum measure order = *(enum measure *)by;

    if (order == MEASURE_NAME)
        return strcmp(a->label, b->label);
    return COMPARE(measure_of(&b->tally, order), measure_of(&a->tally, order))
               ?: COMPARE(a->number, b->number) ?: strcmp(a->label, b->label);
}

void table_sort(table *rows, enum measure order)
{
    if (rows->count > 0)
        qsort_r(rows->items, rows->count, sizeof(struct row *), compare_rows, &order);
}

struct layout {
    enum measure measures[MEASURES];
    size_t count;
    int widths[MEASURES]; /* by measure */
    struct row total;
};

static char *cell_text(const struct layout *layout, const struct row *row, enum measure measure)
{
    int64_t value = measure_of(&row->tally, measure), whole = layout->total.tally.self;

    switch (columns[measure].unit) {
    case UNIT_PERCENT:
        return xasprintf("%.2f",
                         row == &layout->total ? 100 : 100 * (double)value / (double)MAX(whole, 1));
    case UNIT_SECONDS:
        return xasprintf("%.6f", (double)value / SECOND);
    case UNIT_MICROSECONDS:
        return xasprintf("%" PRId64, value / MICROSECOND);
    case UNIT_NAME:
        return xstrdup(row->label);
    default:
        return xasprintf("%.*" PRId64, columns[measure].unit == UNIT_COUNT, value);
    }
}

static void widen_for(struct layout *layout, const struct row *row)
{
    for (size_t i = 0; i < layout->count; i++) {
        enum measure measure = layout->measures[i];
        auto_free char *text = cell_text(layout, row, measure);
        int width = MAX(columns[measure].width, (int)strlen(text) + (measure == MEASURE_NAME));
        layout->widths[measure] = MAX(layout->widths[measure], width);
    }
}

static void write_cell(struct buffer *out, const struct layout *layout, size_t index,
                       const char *text)
{
    enum measure measure = layout->measures[index];
    bool is_last = index + 1 == layout->count;
    int width = layout->widths[measure];

    if (measure == MEASURE_NAME)
        width = is_last ? 0 : -width;
    buffer_add_format(out, "%*s%c", width, text, is_last ? '\n' : ' ');
}

static void write_row(struct buffer *out, const struct layout *layout, const struct row *row)
{
    for (size_t i = 0; i < layout->count; i++) {
        auto_free char *text = cell_text(layout, row, layout->measures[i]);
        write_cell(out, layout, i, text);
    }
}

static void write_rule(struct buffer *out, const struct layout *layout)
{
    for (size_t i = 0; i < layout->count; i++) {
        buffer_add_repeated(out, '-', (size_t)layout->widths[layout->measures[i]]);
        buffer_add_char(out, i + 1 == layout->count ? '\n' : ' ');
    }
}

static void write_table(struct buffer *out, const table *rows, bool of_functions,
                        const struct summary_options *options)
{
    static const enum measure usual[] = {MEASURE_SHARE,   MEASURE_TOTAL, MEASURE_SELF,
                                         MEASURE_AVERAGE, MEASURE_CALLS, MEASURE_ERRORS,
                                         MEASURE_NAME};
    const char *kind = of_functions ? "function" : "syscall";
    struct layout layout = {.count = options->column_count, .total.label = "total"};

    memcpy(layout.measures, options->columns, sizeof layout.measures);
    for (size_t i = 0; options->column_count == 0 && i < COUNT_OF(usual); i++)
        if (of_functions || usual[i] != MEASURE_SELF)
            layout.measures[layout.count++] = usual[i];

    add_rows(&layout.total.tally, rows);
    widen_for(&layout, &layout.total);
    vector_each(row, rows)
        widen_for(&layout, *row);

    for (size_t i = 0; i < layout.count; i++)
        write_cell(out, &layout, i, columns[layout.measures[i]].heading ?: kind);
    write_rule(out, &layout);
    vector_each(row, rows)
        write_row(out, &layout, *row);
    write_rule(out, &layout);
    write_row(out, &layout, &layout.total);
}

static void write_interval_heading(struct buffer *out, nanoseconds interval, bool is_empty)
{
    time_t now = time(NULL);
    struct tm local = {0};

    localtime_r(&now, &local);
    buffer_add_format(out, "%s in the %g s to %02d:%02d:%02d%s\n", is_empty ? "No calls" : "Calls",
                      (double)interval / SECOND, local.tm_hour, local.tm_min, local.tm_sec,
                      is_empty ? "." : ":");
}

void tables_write_text(struct buffer *out, const table tables[TABLES], struct file_latencies *files,
                       const struct summary_options *options)
{
    size_t rows = 0;

    for (size_t i = 0; i < TABLES; i++)
        rows += tables[i].count;
    if (options->interval)
        write_interval_heading(out, options->interval, rows == 0);
    for (size_t i = 0; i < TABLES; i++) {
        if (tables[i].count == 0)
            continue;
        if (i > 0 && i < abi_count)
            buffer_add_format(out, "System call usage summary for %u bit mode:\n",
                              8 * abis[i].word_size);
        write_table(out, &tables[i], i == LIBRARY_TABLE, options);
    }
    if (options->histograms)
        latencies_write_text(out, tables, files, options->has_unicode);
    if (options->interval)
        buffer_add_char(out, '\n');
}

static void write_json_counts(struct buffer *out, const struct tally *tally)
{
    json_add_number_member(out, "calls", (int64_t)tally->calls);
    json_add_number_member(out, "errors", (int64_t)tally->errors);
    json_add_number_member(out, "total_ns", measure_of(tally, MEASURE_TOTAL));
}

static void write_json_row(struct buffer *out, const struct row *row)
{
    json_open_element(out);
    json_add_text_member(out, "name", row->name);
    if (row->library)
        json_add_text_member(out, "lib", row->library);
    else if (row->abi != abis)
        json_add_text_member(out, "abi", row->abi->name);
    write_json_counts(out, &row->tally);
    if (row->library)
        json_add_number_member(out, "self_ns", row->tally.self);
    json_add_number_member(out, "min_ns", row->tally.time.shortest);
    json_add_number_member(out, "max_ns", row->tally.time.longest);
    if (row->latency)
        latency_write_json(out, row->latency);
    buffer_add_char(out, '}');
}

void tables_write_json(struct buffer *out, const table tables[TABLES], struct file_latencies *files,
                       const struct summary_options *options)
{
    struct tally total = {0};

    json_begin_object(out, "summary");
    json_add_time_member(out, "time", clock_now());
    if (options->interval)
        json_add_number_member(out, "interval_ns", options->interval);
    json_add_text_member(out, "clock", options->wall_clock ? "wall" : "system");
    json_open_array(out, "rows");
    for (size_t i = 0; i < TABLES; i++) {
        add_rows(&total, &tables[i]);
        vector_each(row, &tables[i])
            write_json_row(out, *row);
    }
    buffer_add_char(out, ']');
    if (options->histograms)
        file_latencies_write_json(out, files);
    write_json_counts(out, &total);
    buffer_add(out, "}\n");
}
