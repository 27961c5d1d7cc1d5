#include "report/file_table.h"

#include "output/json_event.h"
#include "report/report.h"
#include "report/routine.h"

#include <errno.h>
#include <inttypes.h>

static const char *const use_names[] = {"inherited", "read",    "write", "append", "create",
                                        "truncate",  "locate",  "map",   "list",   "execute",
                                        "rename",    "replace", "delete"};

/* In the order shown, which is the reverse of the order in which they are folded. */
enum section { SECTION_CHANGED, SECTION_FAILED, SECTION_READ, SECTION_SYSTEM, SECTION_MISSING };
enum { SECTIONS = SECTION_MISSING + 1 };

/* How many lines each keeps, however many the others want. */
static const size_t section_shares[SECTIONS] = {12, 5, 10, 5, 3};

struct line {
    struct file_row sum;
    size_t files;
    size_t shared; /* how much of its path all of them have */
};

typedef VECTOR(struct line) line_list;

struct folding {
    file_rows rows;
    size_t depth; /* files in one directory at this depth share a line */
    line_list lines;
};

void file_row_add_errors(struct file_row *row, int error, uint64_t count)
{
    struct error_count *entry = row->errors;

    while (entry < row->errors + MAX_FILE_ERRORS &&
           (error == 0 || (entry->count > 0 && entry->error != error)))
        entry++;
    if (entry < row->errors + MAX_FILE_ERRORS)
        entry->error = error;
    entry->count += count;
}

static enum section section_of(const struct file_row *row)
{
    if (row->uses & (USE_WRITE | USE_APPEND | USE_CREATE | USE_RENAME | USE_REPLACE | USE_DELETE))
        return SECTION_CHANGED;
    if (row->errors[1].count > 0 || (row->errors[0].count > 0 && row->errors[0].error != ENOENT))
        return SECTION_FAILED;
    if (row->uses == 0)
        return SECTION_MISSING;
    return is_system_path(row->path) || is_routine_path(row->path) ? SECTION_SYSTEM : SECTION_READ;
}

static int by_path(const void *a, const void *b)
{
    return strcmp((*(struct file_row *const *)a)->path, (*(struct file_row *const *)b)->path);
}

/* The length of the directory at this depth, with its slash; 0 if the path is not that deep. */
static size_t prefix_length(const char *path, size_t depth)
{
    const char *slash = path;

    while (slash && depth-- > 0)
        slash = strchr(slash + 1, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

static void add_to_line(struct line *line, const struct file_row *row)
{
    size_t same = 0;

    while (same < line->shared && row->path[same] == line->sum.path[same])
        same++;
    line->shared = same;
    line->files++;
    line->sum.is_group |= row->is_group;
    line->sum.uses |= row->uses;
    line->sum.opens += row->opens;
    line->sum.bytes_read += row->bytes_read;
    line->sum.bytes_written += row->bytes_written;
    line->sum.time += row->time;
    for (size_t i = 0; i < COUNT_OF(row->errors); i++)
        if (row->errors[i].count > 0)
            file_row_add_errors(&line->sum, row->errors[i].error, row->errors[i].count);
}

/* The rows are sorted, so those of one directory are together. */
static void fold(struct folding *folding, const struct map *notable)
{
    size_t open_line = 0, open_prefix = 0;

    folding->lines.count = 0;
    vector_each(row, &folding->rows) {
        const char *path = (*row)->path;
        size_t prefix = map_get(notable, (uintptr_t)*row) ? 0 : prefix_length(path, folding->depth);
        if (prefix > 0 && prefix == open_prefix &&
            strncmp(path, folding->lines.items[open_line].sum.path, prefix) == 0) {
            add_to_line(&folding->lines.items[open_line], *row);
            continue;
        }
        if (prefix > 0) {
            open_line = folding->lines.count;
            open_prefix = prefix;
        }
        vector_push(&folding->lines, (struct line){**row, 1, strlen(path)});
    }
}

static void fold_to_fit(struct folding *sections, const struct map *notable)
{
    enum { DEEPEST = 16 };

    for (size_t i = SECTIONS; i-- > 0;) {
        struct folding *section = &sections[i];
        size_t others = 0;
        for (size_t other = 0; other < SECTIONS; other++)
            others += other == i ? 0 : sections[other].lines.count;

        size_t room = MAX(section_shares[i], SCREEN_LINES - MIN(others, SCREEN_LINES));
        for (section->depth = DEEPEST; section->lines.count > room && section->depth-- > 0;)
            fold(section, notable);
    }
}

static uint64_t bytes_of(const struct file_row *row)
{
    return row->bytes_read + row->bytes_written;
}

static uint64_t time_of(const struct file_row *row)
{
    return (uint64_t)row->time;
}

/* Only those that have a tenth of the whole. */
static void find_notable(const file_rows *rows, uint64_t (*measure)(const struct file_row *),
                         struct map *notable)
{
    uint64_t total = 0;

    vector_each(row, rows)
        total += measure(*row);
    vector_each(row, rows)
        if (measure(*row) > total / 10)
            map_put(notable, (uintptr_t)*row, *row);
}

static void add_uses(struct buffer *out, unsigned uses)
{
    size_t start = out->length;

    for (size_t i = 0; i < COUNT_OF(use_names); i++)
        if (uses & 1U << i)
            buffer_add_format(out, "%s%s", out->length > start ? "," : "", use_names[i]);
}

static void add_line(struct buffer *out, const struct line *line)
{
    const struct file_row *sum = &line->sum;

    buffer_add_format(out, "%6" PRIu64 " %8s %8s %8s  ", sum->opens,
                      sum->bytes_read ? phrase_bytes(sum->bytes_read).text : "-",
                      sum->bytes_written ? phrase_bytes(sum->bytes_written).text : "-",
                      phrase_duration(sum->time).text);
    if (line->files == 1) {
        wording_add_name(out, sum->path);
    } else {
        const char *slash = memrchr(sum->path, '/', line->shared);
        wording_add_bytes(out, sum->path, (size_t)(slash - sum->path));
        buffer_add_format(out, "/* (%s%zu files)", sum->is_group ? "over " : "", line->files);
    }
    buffer_add(out, sum->uses ? "  " : "");
    add_uses(out, sum->uses);
    for (const struct error_count *at = sum->errors; at <= sum->errors + MAX_FILE_ERRORS; at++) {
        if (at->count > 0)
            buffer_add_format(out, "  %s", at->error ? phrase_errno(at->error).text : "others");
        if (at->count > 1)
            buffer_add_format(out, " x%" PRIu64, at->count);
    }
    buffer_add_char(out, '\n');
}

void file_table_add_text(struct buffer *out, file_rows *rows, bool whole)
{
    struct folding sections[SECTIONS] = {0};
    struct map notable = {0};
    size_t lines = 0;

    vector_sort(rows, by_path);
    find_notable(rows, bytes_of, &notable);
    find_notable(rows, time_of, &notable);
    vector_each(row, rows) {
        struct folding *section = &sections[section_of(*row)];
        vector_push(&section->rows, *row);
        vector_push(&section->lines, (struct line){**row, 1});
    }
    if (!whole)
        fold_to_fit(sections, &notable);
    buffer_add(out, rows->count > 0
                        ? " opens     read  written     time  file, and how it was used\n"
                        : "No file was used.\n");
    for (struct folding *section = sections; section < sections + SECTIONS; section++) {
        vector_each(line, &section->lines)
            add_line(out, line);
        lines += section->lines.count;
        vector_free(&section->lines);
        vector_free(&section->rows);
    }
    if (lines < rows->count)
        buffer_add_format(out, "%zu paths in all; -v lists each.\n", rows->count);
    map_free(&notable);
}

static void add_json_row(struct json_writer *writer, struct buffer *out, const struct file_row *row)
{
    json_begin_object(out, "file");
    json_add_bytes_member(writer, out, "path", row->path);
    if (row->is_group)
        json_add_bool_member(out, "group", true);
    json_open_array(out, "uses");
    for (size_t i = 0; i < COUNT_OF(use_names); i++) {
        if (row->uses & 1U << i) {
            json_add_separator(out);
            json_add_string(out, use_names[i]);
        }
    }
    buffer_add_char(out, ']');
    json_add_number_member(out, "opens", (int64_t)row->opens);
    json_add_number_member(out, "bytes_read", (int64_t)row->bytes_read);
    json_add_number_member(out, "bytes_written", (int64_t)row->bytes_written);
    json_add_number_member(out, "duration_ns", row->time);
    json_open_object(out, "errors");
    for (const struct error_count *at = row->errors; at <= row->errors + MAX_FILE_ERRORS; at++)
        if (at->count > 0)
            json_add_number_member(out, at->error ? phrase_errno(at->error).text : "others",
                                   (int64_t)at->count);
    buffer_add_char(out, '}');
    json_end_object(writer, out);
}

void file_table_add_json(struct buffer *out, file_rows *rows)
{
    struct json_writer writer = {0};

    vector_sort(rows, by_path);
    vector_each(row, rows)
        add_json_row(&writer, out, *row);
    json_writer_free(&writer);
}
