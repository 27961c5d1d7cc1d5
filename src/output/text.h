/* Writes events as strace's lines. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include "output/logs.h"
#include "output/text_value.h"

enum time_style { TIME_NONE, TIME_OF_DAY, TIME_UNIX };

enum tid_style {
    TID_NEVER,
    TID_IF_SEVERAL, /* "[pid  1234] ", while more than one thread is traced */
    TID_ALWAYS,     /* "1234  " */
};

struct text_options {
    struct text_style style;
    size_t result_column;
    size_t indent; /* for each call that a call is inside */

    /* Before each line. */
    enum tid_style tid;
    enum time_style time;
    bool relative_time, syscall_numbers, addresses;

    bool durations;
    unsigned time_digits, relative_digits, duration_digits; /* after the point */

    bool hide_exits, hide_thread_exec;
    struct number_set fatal_signals;           /* those whose kills are shown */
    struct number_set dump_reads, dump_writes; /* fds whose data follows each call */
};

/* statuses: of the calls to show. The options' sets must outlast the sink. */
struct sink *text_sink_new(struct logs *logs, const struct text_options *options,
                           const struct decode_options *decoding, unsigned statuses);

#endif
