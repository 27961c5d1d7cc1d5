/* The frame of a report: an observer of the model that answers one question.
 *
 * A report is one file that defines a report_kind, its name in kinds.h, and an option row with
 * `.report`. The frame follows children and threads, traces what the reports need between them,
 * and calls finish however the trace ends. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/error.h"
#include "model/model.h"

/* How long an answer may be, unless the context is verbose. */
enum { SCREEN_LINES = 35 };

struct report_needs {
    struct model_needs model;
    struct syscall_set stacks; /* the calls that are to have call->stack */
    bool signal_stacks;        /* event->stack, at a signal that is about to kill */
    bool samples;              /* it may ask for them */
    size_t string_limit;       /* it decodes this much of a buffer, whatever -s says */

    /* It works on the calls that the user selects with -e, -P, --lib and the like, which are all
     * syscalls by default. Otherwise such a selection is logged beside the report. */
    bool selection;
    bool selection_stacks; /* those calls are to have call->stack */
};

struct report_context {
    bool json;
    bool verbose; /* -v: nothing is to be left out for the sake of the screen */

    /* Lines for the output. In JSON, each is an object with a "type". */
    void (*write)(struct report_context *context, const char *lines, size_t length);

    /* One line for standard error. */
    void (*notice)(struct report_context *context, const char *text);

    /* Asks for a call of keep_time by then. */
    void (*wake_by)(struct report_context *context, nanoseconds time);

    /* Asks for an EVENT_SAMPLE of the thread, during which a glimpse can be taken of it. */
    void (*sample)(struct report_context *context, pid_t tid);

    /* As in stack/glimpse.h. */
    struct glimpse *(*glimpse)(pid_t tid);
    struct glimpse *(*glimpse_in_call)(pid_t tid, const struct call *call);
    bool (*glimpse_is_at)(const struct glimpse *glimpse, const struct call *call);
    struct stack *(*unwind)(struct report_context *context, const struct glimpse *glimpse);

    /* The thread need not be stopped. */
    bool (*scheduling)(pid_t tid, struct scheduling *times);
};

/* The first member of a report's own struct. */
struct report {
    struct observer observer;
    struct report_context *context;
    const void *settings; /* given to options_add_report, or NULL */
};

/* The report's own struct, from the observer that a callback is given. */
#define REPORT_OF(type, observer) ((type *)(observer))

struct report_kind {
    size_t size; /* of its own struct, which the frame allocates zeroed, and frees */
    struct observer_callbacks on;

    /* Adds to the needs, and takes nothing away. May be NULL. */
    void (*declare)(struct report_needs *needs, const void *settings);

    /* May be NULL. A fork follows it, which no thread survives. If it fails, finish is not called.
     */
    struct error *(*start)(struct report *report);

    /* May be NULL, and may be called early. Returns when to call it again, or 0. */
    nanoseconds (*keep_time)(struct report *report, nanoseconds now);

    /* Writes the answer and releases what it holds. Every process and file has ended by now. */
    void (*finish)(struct report *report);
};

/* Writes the buffer, and empties it. */
static inline void report_write(struct report *report, struct buffer *lines)
{
    report->context->write(report->context, lines->bytes, lines->length);
    lines->length = 0;
}

#endif
