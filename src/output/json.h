/* Writes each event as one line of JSON, a call when it ends. docs/json.md is the format. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "decode/decode.h"
#include "output/logs.h"

struct json_options {
    unsigned statuses; /* of the calls to show */
    bool syscall_numbers, addresses;
};

struct sink *json_sink_new(struct logs *logs, const struct json_options *options,
                           const struct decode_options *decoding);

/* The log's buffer, with the header in it if this is the first line. */
struct buffer *json_begin_line(struct log *log);

#endif
