/* Turns a call record and its description into values. */
#ifndef DECODE_DECODE_H
#define DECODE_DECODE_H

#include "decode/value.h"
#include "event/event.h"
#include "event/selection.h"

enum constant_style {
    CONSTANTS_NAMED,
    CONSTANTS_RAW,
    CONSTANTS_BOTH, /* the number, then its name in a comment */
};

/* What to tell about a descriptor. */
enum {
    SHOW_FD_PATH = 1 << 0,
    SHOW_FD_DEVICE = 1 << 1,
    SHOW_FD_SOCKET = 1 << 2,
    SHOW_FD_EVENTFD = 1 << 3,
    SHOW_FD_PIDFD = 1 << 4,
    SHOW_FD_SIGNALFD = 1 << 5,
};

/* What to tell about the id of a task, group or session. */
enum { SHOW_PID_COMM = 1 << 0, SHOW_PID_OURS = 1 << 1 };

struct decode_options {
    size_t string_limit;        /* of the bytes of a string, and the elements of an array */
    size_t array_limit;         /* of the elements of an array instead, unless it is 0 */
    unsigned guessed_arguments; /* words to show of a function that has no prototype */
    bool verbose;               /* whole arrays, environments and directory entries */
    bool all_fields;            /* of structs, the rarely useful ones too */
    bool all_fds;               /* of an array of them, however long */
    bool shallow;               /* follow pointers only to strings and buffers */
    bool raw;                   /* nothing but registers, in hex */
    bool new_namespaces;        /* name those that a call enters */
    unsigned fds, pids;         /* SHOW_FD_ and SHOW_PID_ */

    /* Where not NULL, these decide for each syscall in place of the settings above. */
    const struct syscall_set *abbreviated_calls, *deep_calls, *raw_calls;

    /* The text writer applies this. It is here for the few values that it adds or takes away. */
    enum constant_style constants;
};

struct decoded_call {
    struct value *arguments; /* a struct; truncated when there are arguments of unknown types */
    struct value *result;    /* NULL when it is void, an errno, or still to come */
    struct value *note;      /* more about the result, or NULL */
    bool failed;
    int error; /* the errno of a syscall, or of a function that sets it; otherwise 0 */
    bool expects_note;
    bool returns_address; /* whatever this call gave, its kind of result is an address */
    struct arena *arena;  /* of its values; what else is put there lasts as long */
};

/* Keeps memory from one call to the next. A zeroed pool is ready once it has options. */
struct decode_pool {
    struct decode_options options;
    struct call_decoding *idle;
    size_t idle_count;
};

/* Decodes what is known when a call begins; the rest is VALUE_PENDING. */
struct decoded_call *decode_call_begin(struct decode_pool *pool, const struct call *call,
                                       struct source *source);

/* Completes it, if the call returned. */
void decode_call_end(struct decoded_call *decoded, struct source *source);
void decode_call_release(struct decode_pool *pool, struct decoded_call *decoded);
void decode_pool_free(struct decode_pool *pool);

/* For a call that has returned, and a condition on its registers and result. */
bool decode_call_meets(const struct call *call, const struct expr *condition);

/* Whether a call that has returned failed, at no cost in decoding. */
static inline bool decode_call_failed(const struct call *call)
{
    const struct expr *fails = call->desc ? call->desc->signature->fails : NULL;

    return fails ? decode_call_meets(call, fails) : call->error != 0;
}

struct value *decode_signal(struct arena *arena, const struct decode_options *options,
                            const siginfo_t *signal, struct source *source);

#endif
