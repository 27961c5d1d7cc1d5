#include "report/latency.h"

#include "base/text.h"
#include "output/json_syntax.h"
#include "report/wording.h"

#include <inttypes.h>

/* Once there are many files, only one that is slow earns a row. */
enum { MANY_FILES = 2000, MAX_FILES = 4000, SHOWN_FILES = 10 };
#define SLOW_FILE (10 * MILLISECOND)

/* A column an octave, from 256 ns to 17 s; the outer two take what lies beyond. */
enum { FIRST_COLUMN = 8, LAST_COLUMN = 34, BAR_HEIGHTS = 8 };
#define AXIS "  1us       1ms       1s   "

struct file_latency {
    const char *operation, *path;
    struct histogram histogram;
};

const char *file_operation_of(const struct call *call)
{
    enum direction direction = transfer_direction(call);

    if (!call->library && is_one_of(call->name, "fsync fdatasync sync_file_range syncfs"))
        return "sync";
    return direction == DIRECTION_READ ? "read" : direction == DIRECTION_WRITE ? "write" : NULL;
}

static void rename_key(struct buffer *key, const char *path)
{
    key->length = 1;
    buffer_add(key, path);
}

/* The key is the operation's first letter, and the path. */
static struct file_latency *find_file(struct file_latencies *files, const char *operation,
                                      nanoseconds duration)
{
    struct buffer *key = &files->key;
    struct file_latency *file = dict_get(&files->by_key, buffer_text(key));

    if (!file && files->rows.count >= (duration < SLOW_FILE ? MANY_FILES : MAX_FILES)) {
        rename_key(key, "(other files)");
        file = dict_get(&files->by_key, buffer_text(key));
    }
    if (file)
        return file;
    file = ARENA_NEW(&files->arena, struct file_latency);
    file->operation = operation;
    file->path = arena_copy(&files->arena, key->bytes + 1, key->length - 1);
    dict_put(&files->by_key, key->bytes, file);
    vector_push(&files->rows, file);
    return file;
}

void file_latencies_add(struct file_latencies *files, const struct event *event,
                        const char *operation, nanoseconds duration)
{
    struct source *source = event->thread->source;
    struct buffer *key = &files->key;

    key->length = 0;
    buffer_add_char(key, *operation);
    if (!source->fact(source, PHASE_EXIT, FACT_FD_PATH, fact_key(0, (int)event->call->registers[0]),
                      key))
        return;
    if (starts_with(buffer_text(key) + 1, "socket:"))
        rename_key(key, "(sockets)");
    else if (starts_with(buffer_text(key) + 1, "pipe:"))
        rename_key(key, "(pipes)");
    histogram_add(&find_file(files, operation, duration)->histogram, &files->arena, duration);
}

void file_latencies_free(struct file_latencies *files)
{
    vector_free(&files->rows);
    dict_free(&files->by_key);
    buffer_free(&files->key);
    arena_free(&files->arena);
}

static int compare_files(const void *left, const void *right)
{
    const struct file_latency *a = *(struct file_latency *const *)left;
    const struct file_latency *b = *(struct file_latency *const *)right;

    return COMPARE(b->histogram.total, a->histogram.total) ?: strcmp(a->path, b->path);
}

static unsigned bit_length(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number);
}

/* Heights are on a log scale too, so that one call in a million still shows. */
static void add_bars(struct buffer *out, const struct histogram *histogram, bool has_unicode)
{
    static const char *const blocks[BAR_HEIGHTS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char shades[BAR_HEIGHTS + 1] = ".:-=+*%#";
    uint64_t counts[LAST_COLUMN + 1] = {0}, most = 1;

    for (unsigned octave = 0; octave < OCTAVES; octave++) {
        uint64_t *count = &counts[MIN(MAX(octave, FIRST_COLUMN), LAST_COLUMN)];
        *count += histogram_count_in(histogram, octave);
        most = MAX(most, *count);
    }
    for (unsigned column = FIRST_COLUMN; column <= LAST_COLUMN; column++) {
        if (counts[column] == 0) {
            buffer_add_char(out, ' ');
            continue;
        }
        unsigned height = (bit_length(counts[column]) * BAR_HEIGHTS - 1) / bit_length(most);
        if (has_unicode)
            buffer_add(out, blocks[height]);
        else
            buffer_add_char(out, shades[height]);
    }
}

static void add_heading(struct buffer *out, const char *subject)
{
    buffer_add_format(out, "\n%9s %8s %8s %8s " AXIS " %s\n", "calls", "p50", "p99", "max",
                      subject);
}

static void add_figures(struct buffer *out, const struct histogram *histogram, bool has_unicode)
{
    buffer_add_format(out, "%9" PRIu64 " %8s %8s %8s ", histogram->count,
                      phrase_duration(histogram_percentile(histogram, 50)).text,
                      phrase_duration(histogram_percentile(histogram, 99)).text,
                      phrase_duration(histogram->longest).text);
    add_bars(out, histogram, has_unicode);
    buffer_add_char(out, ' ');
}

void latencies_write_text(struct buffer *out, const table tables[TABLES],
                          struct file_latencies *files, bool has_unicode)
{
    for (size_t i = 0; i < TABLES; i++) {
        if (tables[i].count > 0)
            add_heading(out, i == LIBRARY_TABLE ? "function"
                             : i > 0            ? "32-bit syscall"
                                                : "syscall");
        vector_each(row, &tables[i]) {
            add_figures(out, (*row)->latency, has_unicode);
            buffer_add_format(out, "%s\n", (*row)->label);
        }
    }
    vector_sort(&files->rows, compare_files);
    if (files->rows.count > 0)
        add_heading(out, "file");
    for (size_t i = 0; i < MIN(files->rows.count, SHOWN_FILES); i++) {
        const struct file_latency *file = files->rows.items[i];
        add_figures(out, &file->histogram, has_unicode);
        buffer_add_format(out, "%-5s ", file->operation);
        wording_add_name(out, file->path);
        buffer_add_char(out, '\n');
    }
    if (files->rows.count > SHOWN_FILES)
        buffer_add_format(out, "and %zu more that took less time; --json has them all\n",
                          files->rows.count - SHOWN_FILES);
}

void latency_write_json(struct buffer *out, const struct histogram *histogram)
{
    json_open_object(out, "latency");
    json_add_number_member(out, "p50_ns", histogram_percentile(histogram, 50));
    json_add_number_member(out, "p99_ns", histogram_percentile(histogram, 99));
    json_add_number_member(out, "max_ns", histogram->longest);
    json_open_array(out, "histogram");
    for (unsigned octave = 0; octave < OCTAVES; octave++) {
        if (!histogram->octaves[octave])
            continue;
        json_open_element(out);
        json_add_number_member(out, "from_ns", octave ? INT64_C(1) << octave : 0);
        json_add_number_member(out, "calls", (int64_t)histogram->octaves[octave]->count);
        buffer_add_char(out, '}');
    }
    buffer_add(out, "]}");
}

void file_latencies_write_json(struct buffer *out, struct file_latencies *files)
{
    vector_sort(&files->rows, compare_files);
    json_open_array(out, "files");
    vector_each(row, &files->rows) {
        const struct file_latency *file = *row;
        json_open_element(out);
        json_add_text_member(out, "path", file->path);
        json_add_text_member(out, "operation", file->operation);
        json_add_number_member(out, "calls", (int64_t)file->histogram.count);
        json_add_number_member(out, "total_ns", file->histogram.total);
        latency_write_json(out, &file->histogram);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}
