/* pprof's format: a protocol buffer by its profile.proto, compressed with gzip. Each frame is one
 * function at one location, with the same id. */
#include "base/dict.h"
#include "flame/formats.h"
#include "output/gzip.h"

/* The numbers of the fields. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

struct encoder {
    const struct flame_graph *graph;
    struct buffer profile;
    struct buffer message, part; /* that are being built, the second inside the first */
    uint64_t strings;
    struct dict mappings; /* the first frame of each module */
};

static void add_varint(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_add_char(out, (char)(value | 0x80));
    buffer_add_char(out, (char)value);
}

static void add_number(struct buffer *out, unsigned field, uint64_t value)
{
    add_varint(out, field << 3 | WIRE_VARINT);
    add_varint(out, value);
}

static void add_bytes(struct buffer *out, unsigned field, const char *bytes, size_t length)
{
    add_varint(out, field << 3 | WIRE_BYTES);
    add_varint(out, length);
    buffer_add_bytes(out, bytes, length);
}

/* Empties the message. */
static void move_message(struct buffer *out, unsigned field, struct buffer *message)
{
    add_bytes(out, field, message->bytes, message->length);
    message->length = 0;
}

/* Returns its index. */
static uint64_t add_string(struct encoder *encoder, const char *text)
{
    add_bytes(&encoder->profile, PROFILE_STRING, text, strlen(text));
    return encoder->strings++;
}

static void add_type(struct encoder *encoder, unsigned field, const char *name, const char *unit)
{
    add_number(&encoder->message, TYPE_NAME, add_string(encoder, name));
    add_number(&encoder->message, TYPE_UNIT, add_string(encoder, unit));
    move_message(&encoder->profile, field, &encoder->message);
}

/* pprof shows the last unless it is told otherwise. */
static void add_types(struct encoder *encoder)
{
    const struct flame_measure *measure = &encoder->graph->measure;
    bool is_time = measure->period != 0 || !measure->unit;

    if (encoder->graph->is_comparison)
        add_type(encoder, PROFILE_SAMPLE_TYPE, "before", "count");
    if (measure->period != 0) {
        add_type(encoder, PROFILE_SAMPLE_TYPE, "samples", "count");
        add_type(encoder, PROFILE_PERIOD_TYPE, measure->name, "nanoseconds");
        add_number(&encoder->profile, PROFILE_PERIOD, (uint64_t)measure->period);
    }
    add_type(encoder, PROFILE_SAMPLE_TYPE, measure->name, is_time ? "nanoseconds" : "count");
}

static uint64_t id_of(const struct flame_frame *frame)
{
    return frame->index + UINT64_C(1);
}

static uint64_t find_mapping(struct encoder *encoder, struct flame_frame *frame)
{
    const struct flame_frame *first = dict_get(&encoder->mappings, frame->module);

    if (first)
        return id_of(first);
    dict_put(&encoder->mappings, frame->module, frame);
    add_number(&encoder->message, MAPPING_ID, id_of(frame));
    add_number(&encoder->message, MAPPING_FILE, add_string(encoder, frame->module));
    add_number(&encoder->message, MAPPING_HAS_FUNCTIONS, true);
    move_message(&encoder->profile, PROFILE_MAPPING, &encoder->message);
    return id_of(frame);
}

static void add_frame(struct encoder *encoder, struct flame_frame *frame)
{
    uint64_t mapping = find_mapping(encoder, frame);

    add_number(&encoder->message, FUNCTION_ID, id_of(frame));
    add_number(&encoder->message, FUNCTION_NAME, add_string(encoder, frame->name));
    move_message(&encoder->profile, PROFILE_FUNCTION, &encoder->message);

    add_number(&encoder->message, LOCATION_ID, id_of(frame));
    add_number(&encoder->message, LOCATION_MAPPING, mapping);
    add_number(&encoder->part, LINE_FUNCTION, id_of(frame));
    move_message(&encoder->message, LOCATION_LINE, &encoder->part);
    move_message(&encoder->profile, PROFILE_LOCATION, &encoder->message);
}

static void add_value(struct buffer *out, double value)
{
    add_varint(out, value < 0x1p63 ? (uint64_t)(value + 0.5) : INT64_MAX);
}

static void add_sample(struct encoder *encoder, const struct flame_node *node)
{
    const struct flame_graph *graph = encoder->graph;

    for (const struct flame_node *each = node; each->frame; each = each->parent)
        add_varint(&encoder->part, id_of(each->frame));
    move_message(&encoder->message, SAMPLE_LOCATIONS, &encoder->part);
    if (graph->is_comparison)
        add_value(&encoder->part, node->self.before);
    add_value(&encoder->part, node->self.now);
    if (graph->measure.period != 0)
        add_value(&encoder->part, node->self.now * (double)graph->measure.period);
    move_message(&encoder->message, SAMPLE_VALUES, &encoder->part);
    move_message(&encoder->profile, PROFILE_SAMPLE, &encoder->message);
}

/* The first mapping is taken to be the program's. */
void flame_write_pprof(const struct flame_graph *graph, struct buffer *out)
{
    struct encoder encoder = {graph};

    add_string(&encoder, "");
    add_types(&encoder);
    add_number(&encoder.profile, PROFILE_TIME, (uint64_t)graph->began);
    add_number(&encoder.profile, PROFILE_DURATION, (uint64_t)graph->duration);
    vector_each(frame, &graph->frames)
        if (*(*frame)->module)
            find_mapping(&encoder, *frame);
    vector_each(frame, &graph->frames)
        add_frame(&encoder, *frame);
    vector_each(node, &graph->nodes)
        if ((*node)->self.now > 0 || (*node)->self.before > 0)
            add_sample(&encoder, *node);
    gzip_add(out, &encoder.profile);
    buffer_free(&encoder.profile);
    buffer_free(&encoder.message);
    buffer_free(&encoder.part);
    dict_free(&encoder.mappings);
}
