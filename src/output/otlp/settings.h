/* What OpenTelemetry's environment variables ask of an exporter. */
#ifndef OUTPUT_OTLP_SETTINGS_H
#define OUTPUT_OTLP_SETTINGS_H

#include "base/arena.h"
#include "base/clock.h"
#include "base/vector.h"

enum { TRACE_ID_DIGITS = 32, SPAN_ID_DIGITS = 16 };

struct otlp_pair {
    const char *key, *value;
};

typedef VECTOR(struct otlp_pair) otlp_pairs;

struct otlp_settings {
    /* Of the trace to join, or empty. */
    char trace_id[TRACE_ID_DIGITS + 1], parent_id[SPAN_ID_DIGITS + 1];
    const char *trace_state;

    otlp_pairs resource, headers;
    nanoseconds batch_delay, timeout;
    size_t batch_size;
    bool compresses;
    const char *authority_file, *certificate_file, *key_file; /* for TLS; each may be NULL */
    struct arena strings;
};

/* As the specification asks, a malformed variable is ignored, with a warning. */
void otlp_settings_read(struct otlp_settings *settings,
                        void (*warn)(void *context, const char *message), void *context);
void otlp_settings_free(struct otlp_settings *settings);

/* NULL if it is absent. */
struct otlp_pair *otlp_pairs_find(const otlp_pairs *pairs, const char *key);

#endif
