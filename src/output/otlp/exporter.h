/* Writes spans as OTLP/JSON, and gathers them into export requests for a file, a collector or
 * both. */
#ifndef OUTPUT_OTLP_EXPORTER_H
#define OUTPUT_OTLP_EXPORTER_H

#include "output/otlp/sender.h"

enum span_kind { SPAN_INTERNAL = 1, SPAN_SERVER = 2, SPAN_CLIENT = 3 };

struct span {
    uint64_t id;
    uint64_t parent; /* 0 for the span of the trace that is joined, if any */
    const char *name;
    enum span_kind kind;
    nanoseconds began, ended; /* on the clock of events */
    const char *error;        /* NULL unless it failed */
};

struct exporter;

/* Is given one line. */
typedef void request_writer(void *context, const struct buffer *request);

/* The sender or the writer may be NULL. The settings must outlast the exporter. */
struct exporter *exporter_new(const struct otlp_settings *settings, struct sender *sender,
                              request_writer *write, void *context);

/* Names the service after a program, unless it has a name. */
void exporter_name_service(struct exporter *exporter, const char *program);
uint64_t exporter_new_span_id(struct exporter *exporter);

/* Between these two, the caller adds the span's attributes to the buffer. The second returns when
 * to call exporter_keep_time, or 0. */
struct buffer *exporter_begin_span(struct exporter *exporter, const struct span *span);
nanoseconds exporter_end_span(struct exporter *exporter);

/* Nothing, if the text is NULL. */
void otlp_add_text(struct buffer *out, const char *key, const char *text);
void otlp_add_number(struct buffer *out, const char *key, int64_t number);

/* texts: each with a NUL after it. */
void otlp_add_texts(struct buffer *out, const char *key, const char *texts, size_t size);

/* Exports the spans that have waited long enough. Returns when to call again, or 0. */
nanoseconds exporter_keep_time(struct exporter *exporter, nanoseconds now);

/* Exports the rest, and frees the exporter. */
void exporter_finish(struct exporter *exporter);

#endif
