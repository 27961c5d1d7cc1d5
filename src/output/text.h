/* Writes events as strace's lines. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "decode/decode.h"
#include "event/selection.h"
#include "output/logs.h"
#include "output/text_value.h"

enum time_style { TIME_NONE, TIME_SECONDS, TIME_MICROSECONDS, TIME_UNIX };

enum tid_style {
    TID_NEVER,
    TID_IF_SEVERAL, /* "[pid  1234] ", while more than one thread is traced */
    TID_ALWAYS,     /* "1234  " */
};

struct text_options {
    struct text_style style;
    enum time_style time;
    enum tid_style tid;
    bool relative_time, durations;
    bool hide_exits, hide_thread_exec;
    size_t result_column;
};

struct sink *text_sink_new(struct logs *logs, const struct text_options *options,
                           const struct decode_options *decoding, enum outcome_filter outcomes);

#endif
