#include "output/otlp/exporter.h"

#include "output/json_syntax.h"

#include <inttypes.h>
#include <sys/random.h>
#include <sys/utsname.h>

enum { STATUS_CODE_ERROR = 2 };
enum { FLAG_SAMPLED = 0x1, FLAG_KNOWS_IF_REMOTE = 0x100, FLAG_PARENT_IS_REMOTE = 0x200 };

/* Well below the 4 MB at which some collectors refuse a request. */
enum { MAX_BATCH_BYTES = 1 << 20 };

struct exporter {
    const struct otlp_settings *settings;
    request_writer *write;
    void *context;
    struct sender *sender;
    char trace_id[TRACE_ID_DIGITS + 1];
    char *service;
    uint64_t random[32];
    size_t random_left;

    struct buffer batch; /* its spans, with commas between them */
    size_t batch_spans;
    nanoseconds batch_due;
};

uint64_t exporter_new_span_id(struct exporter *exporter)
{
    if (exporter->random_left == 0) {
        exporter->random_left = COUNT_OF(exporter->random);
        if (getentropy(exporter->random, sizeof exporter->random) !=
            0) /* a sandbox may forbid it */
            for (size_t i = 0; i < COUNT_OF(exporter->random); i++)
                exporter->random[i] += (uint64_t)clock_read(CLOCK_REALTIME) + (i << 56);
    }
    return exporter->random[--exporter->random_left] ?: 1;
}

struct exporter *exporter_new(const struct otlp_settings *settings, struct sender *sender,
                              request_writer *write, void *context)
{
    struct exporter *exporter = NEW(struct exporter);

    *exporter = (struct exporter){
        .settings = settings, .write = write, .context = context, .sender = sender};
    if (*settings->trace_id)
        memcpy(exporter->trace_id, settings->trace_id, sizeof exporter->trace_id);
    else
        snprintf(exporter->trace_id, sizeof exporter->trace_id, "%016" PRIx64 "%016" PRIx64,
                 exporter_new_span_id(exporter), exporter_new_span_id(exporter));
    return exporter;
}

void exporter_name_service(struct exporter *exporter, const char *program)
{
    if (!exporter->service)
        exporter->service = xasprintf("unknown_service:%s", program);
}

static void begin_attribute(struct buffer *out, const char *key)
{
    json_open_element(out);
    json_add_text_member(out, "key", key);
    buffer_add(out, ",\"value\":{");
}

void otlp_add_text(struct buffer *out, const char *key, const char *text)
{
    if (!text)
        return;
    begin_attribute(out, key);
    json_add_text_member(out, "stringValue", text);
    buffer_add(out, "}}");
}

/* Protobuf's JSON has 64-bit integers as strings. */
static void add_wide_member(struct buffer *out, const char *key, int64_t number)
{
    json_add_key(out, key);
    buffer_add_format(out, "\"%" PRId64 "\"", number);
}

void otlp_add_number(struct buffer *out, const char *key, int64_t number)
{
    begin_attribute(out, key);
    add_wide_member(out, "intValue", number);
    buffer_add(out, "}}");
}

void otlp_add_texts(struct buffer *out, const char *key, const char *texts, size_t size)
{
    begin_attribute(out, key);
    buffer_add(out, "\"arrayValue\":{\"values\":[");
    for (const char *text = texts; text < texts + size; text += strlen(text) + 1) {
        json_open_element(out);
        json_add_text_member(out, "stringValue", text);
        buffer_add_char(out, '}');
    }
    buffer_add(out, "]}}}");
}

static void add_resource(const struct exporter *exporter, struct buffer *out)
{
    const otlp_pairs *given = &exporter->settings->resource;
    struct utsname host = {0};

    uname(&host);

    const struct otlp_pair usual[] = {
        {"service.name", exporter->service ?: "unknown_service"},
        {"host.name", host.nodename},
        {"host.arch", strcmp(host.machine, "aarch64") == 0 ? "arm64" : "amd64"},
        {"os.type", "linux"},
    };
    buffer_add(out, "\"resource\":{\"attributes\":[");
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (!otlp_pairs_find(given, usual[i].key))
            otlp_add_text(out, usual[i].key, usual[i].value);
    vector_each(pair, given)
        otlp_add_text(out, pair->key, pair->value);
    buffer_add(out, "]}");
}

static void export_batch(struct exporter *exporter)
{
    auto_buffer struct buffer request = {0};

    if (exporter->batch_spans == 0)
        return;
    buffer_add(&request, "{\"resourceSpans\":[{");
    add_resource(exporter, &request);
    buffer_add(&request, ",\"scopeSpans\":[{\"scope\":{\"name\":\"trace\",\"version\":"
                         "\"" PACKAGE_VERSION "\"},\"spans\":[");
    buffer_add_bytes(&request, exporter->batch.bytes, exporter->batch.length);
    buffer_add(&request, "]}]}]}\n");
    if (exporter->write)
        exporter->write(exporter->context, &request);
    if (exporter->sender)
        sender_queue(exporter->sender, &request, exporter->batch_spans);
    exporter->batch.length = exporter->batch_spans = 0;
}

static void add_id_member(struct buffer *out, const char *key, uint64_t id)
{
    json_add_key(out, key);
    buffer_add_format(out, "\"%016" PRIx64 "\"", id);
}

static void add_context(const struct exporter *exporter, struct buffer *out,
                        const struct span *span)
{
    const struct otlp_settings *settings = exporter->settings;
    bool joins = span->parent == 0 && *settings->parent_id;

    json_add_text_member(out, "traceId", exporter->trace_id);
    add_id_member(out, "spanId", span->id);
    if (span->parent != 0)
        add_id_member(out, "parentSpanId", span->parent);
    else if (joins)
        json_add_text_member(out, "parentSpanId", settings->parent_id);
    if (settings->trace_state)
        json_add_text_member(out, "traceState", settings->trace_state);
    json_add_number_member(
        out, "flags", FLAG_SAMPLED | FLAG_KNOWS_IF_REMOTE | (joins ? FLAG_PARENT_IS_REMOTE : 0));
}

struct buffer *exporter_begin_span(struct exporter *exporter, const struct span *span)
{
    struct buffer *out = &exporter->batch;
    nanoseconds began = clock_to_wall(span->began);

    json_open_element(out);
    add_context(exporter, out, span);
    json_add_text_member(out, "name", span->name);
    json_add_number_member(out, "kind", span->kind);
    add_wide_member(out, "startTimeUnixNano", began);
    add_wide_member(out, "endTimeUnixNano", began + MAX(span->ended - span->began, 0));
    if (span->error) {
        buffer_add(out, ",\"status\":{");
        json_add_number_member(out, "code", STATUS_CODE_ERROR);
        json_add_text_member(out, "message", span->error);
        buffer_add_char(out, '}');
    }
    buffer_add(out, ",\"attributes\":[");
    return out;
}

nanoseconds exporter_end_span(struct exporter *exporter)
{
    buffer_add(&exporter->batch, "]}");
    if (exporter->batch_spans++ == 0)
        exporter->batch_due = clock_now() + exporter->settings->batch_delay;
    if (exporter->batch_spans >= exporter->settings->batch_size ||
        exporter->batch.length >= MAX_BATCH_BYTES)
        export_batch(exporter);
    return exporter->batch_spans > 0 ? exporter->batch_due : 0;
}

nanoseconds exporter_keep_time(struct exporter *exporter, nanoseconds now)
{
    if (exporter->batch_spans == 0)
        return 0;
    if (now < exporter->batch_due)
        return exporter->batch_due;

    /* A slow collector is better served by few large requests than by a queue of small ones. */
    if (exporter->sender && sender_is_busy(exporter->sender))
        return exporter->batch_due = now + exporter->settings->batch_delay;
    export_batch(exporter);
    return 0;
}

void exporter_finish(struct exporter *exporter)
{
    export_batch(exporter);
    buffer_free(&exporter->batch);
    free(exporter->service);
    free(exporter);
}
