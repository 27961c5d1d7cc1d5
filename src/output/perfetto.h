/* Writes a timeline in Chrome's trace event format, which Perfetto and the browsers' developer
 * tools open: a track for each thread, and a slice for each call. */
#ifndef OUTPUT_PERFETTO_H
#define OUTPUT_PERFETTO_H

#include "decode/decode.h"
#include "output/stream.h"

/* The JSON is complete once the sink has finished. statuses: of the calls to show. */
struct sink *perfetto_sink_new(struct stream *stream, unsigned statuses,
                               const struct decode_options *decoding);

#endif
