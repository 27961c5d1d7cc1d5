/* Posts one request to a collector, as OTLP/HTTP specifies, through libcurl. That library brings
 * dozens of others, so it is loaded only here. */
#ifndef OUTPUT_OTLP_COLLECTOR_H
#define OUTPUT_OTLP_COLLECTOR_H

#include "base/buffer.h"
#include "base/error.h"
#include "output/otlp/settings.h"

struct collector;

/* A URL with no path gets /v1/traces. The settings must outlast the collector. */
struct error *collector_open(struct collector **opened, const char *url,
                             const struct otlp_settings *settings) MUST_CHECK;
void collector_close(struct collector *collector);

/* Its URL, without any password or query. */
const char *collector_name(const struct collector *collector);

struct delivery {
    enum {
        DELIVERY_ACCEPTED,
        DELIVERY_REFUSED,     /* for good */
        DELIVERY_POSTPONED,   /* the collector asks for it again later */
        DELIVERY_UNREACHABLE, /* there was no answer */
    } outcome;
    nanoseconds retry_after; /* 0 if it does not say */
    uint64_t rejected_spans; /* of a request that was accepted */
    char cause[256];         /* unless all went well. It may hold the collector's own text. */
};

/* Blocks until there is an answer, the timeout has passed, or so has the deadline, which another
 * thread may bring forward. */
struct delivery collector_post(struct collector *collector, const struct buffer *request,
                               const _Atomic nanoseconds *deadline);

#endif
