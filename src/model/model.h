/* The processes, threads and descriptors of a trace, kept up from its events for whoever observes
 * them. It holds only what is alive: an observer copies what it wants to keep. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/map.h"
#include "decode/decode.h"
#include "decode/transfer.h"

enum { MAX_OBSERVERS = 12, MAX_CALL_FILES = 2 };

/* A pointer for each observer, at its slot. It starts as NULL, and the observer releases it in the
 * callback that ends the object. */
typedef void *observer_notes[MAX_OBSERVERS];

struct process {
    pid_t pid;
    pid_t parent; /* the process that created it, if that is traced; otherwise 0 */
    enum start_cause cause;
    char name[16];
    char *executable; /* NULL if unknown */

    /* Each argument ends with a NUL. It is empty until a launched program's exec. */
    struct buffer command;
    bool command_is_cut, has_execed;

    nanoseconds began, ended; /* as far as the trace saw */
    bool has_exited;          /* so it has a status; otherwise the trace ended first */
    int wait_status;

    /* Once it has ended, and if cpu_time is needed: what it and the children that it waited for
     * used during the trace. */
    nanoseconds cpu_time;

    size_t thread_count;
    struct descriptor_table *descriptors; /* of its first thread */
    observer_notes notes;
};

struct model_thread {
    pid_t tid;
    struct process *process;
    struct descriptor_table *descriptors;
    struct source *source; /* can be read only during a callback for this thread */
    observer_notes notes;
};

enum file_kind {
    FILE_NAMED, /* it has or had a path: directories and devices too */
    FILE_SOCKET,
    FILE_PIPE,
    FILE_OTHER,
};

/* What one open made. Descriptors share it through dup, fork and SCM_RIGHTS. */
struct open_file {
    enum file_kind kind;
    char *name; /* when it was first seen: an absolute path, or such as "socket:[1234]" */
    int flags;  /* O_RDONLY, O_CREAT and the like, by this machine's numbers */
    nanoseconds opened, closed;
    bool was_open; /* already, when it was first seen */
    bool is_accepted;
    bool is_sketch; /* only its name is known, until a call uses it */

    /* If sockets are needed: as of its last bind, listen, connect or accept. NULL before any. */
    struct socket_details *socket;

    uint64_t bytes_read, bytes_written; /* if transfers are needed */
    size_t references;
    observer_notes notes;
};

enum descriptor_origin {
    DESCRIPTOR_OPENED,    /* by a call that was seen, dup and recvmsg included */
    DESCRIPTOR_INHERITED, /* at a fork */
    DESCRIPTOR_OLDER,     /* than the trace */
    DESCRIPTOR_UNSEEN,    /* it turned up in use, as one from io_uring does */
};

struct descriptor {
    int number;
    enum descriptor_origin origin;
    nanoseconds since;
    struct open_file *file;
    nanoseconds until; /* when it was closed; 0 if it went with its process */
    observer_notes notes;
};

struct descriptor_table {
    struct map by_number; /* of struct descriptor */
    size_t references;
};

/* A call, from its beginning to its end. */
struct model_call {
    const struct call *call;
    struct model_thread *thread;
    struct decoded_call *decoded; /* NULL unless somebody needs it */

    /* What its first fd arguments were open on when it began; NULL for any that was not. */
    struct open_file *files[MAX_CALL_FILES];
    struct open_file *opened; /* at its end: what its result is open on, or NULL */

    /* At its end, if transfers are needed. sendfile and the like have both. */
    struct open_file *read_from, *written_to;
    uint64_t bytes;

    struct socket_address address; /* that a bind or connect asks for */
    observer_notes notes;
};

struct observer {
    const struct observer_callbacks *on;
    size_t slot; /* in every object's notes; set by model_add_observer */
};

/* Any may be NULL. Whatever begins ends before the model is freed. */
struct observer_callbacks {
    /* For its first thread. creator is NULL unless it is traced. */
    void (*process_began)(struct observer *observer, struct model_thread *thread,
                          struct model_thread *creator);
    void (*process_execed)(struct observer *observer, struct model_thread *thread);

    /* After its last thread has ended, and before its descriptors are closed. */
    void (*process_ended)(struct observer *observer, struct process *process);

    void (*thread_began)(struct observer *observer, struct model_thread *thread);
    void (*thread_ended)(struct observer *observer, struct model_thread *thread);

    /* For every call that is traced, whoever needs it. call->unselected marks those that the user
     * did not ask for. */
    void (*call_began)(struct observer *observer, struct model_call *call);
    void (*call_ended)(struct observer *observer, struct model_call *call);

    void (*signalled)(struct observer *observer, struct model_thread *thread,
                      const struct event *event);
    void (*sampled)(struct observer *observer, struct model_thread *thread,
                    const struct event *event);

    /* call is NULL unless the origin is DESCRIPTOR_OPENED. It comes before that call's end. */
    void (*descriptor_opened)(struct observer *observer, struct model_thread *thread,
                              struct descriptor *descriptor, struct model_call *call);
    void (*descriptor_closed)(struct observer *observer, struct descriptor *descriptor);

    /* No traced process has it any longer, and no call is using it. */
    void (*file_closed)(struct observer *observer, struct open_file *file);

    /* Each event as it is, after the callbacks that it caused. */
    void (*event)(struct observer *observer, const struct event *event);
};

#define NOTE(observer, object) ((object)->notes[(observer)->slot])

/* What the observers need between them. A zeroed one is processes and threads alone. */
struct model_needs {
    struct syscall_set calls;   /* to be traced */
    struct syscall_set decoded; /* of those, the ones to decode */

    /* Of those, the ones that must be seen while their thread waits: more of their memory is read
     * than the decoder reads, or they change what is asked about earlier calls. */
    struct syscall_set live;
    bool decoded_functions;
    bool descriptors;
    bool transfers, sockets; /* each implies descriptors */
    bool cpu_time;
};

/* Adds the calls that the model itself must see to meet these needs. */
void model_complete_needs(struct model_needs *needs);

/* Adds the calls that may give a process a descriptor. */
void model_add_opening_calls(struct syscall_set *set);

/* The needs must be complete, and must outlast the model. */
struct model *model_new(const struct model_needs *needs, const struct decode_options *decoding);
void model_add_observer(struct model *model, struct observer *observer);
void model_handle(struct model *model, const struct event *event);

/* When model_keep_time is next to be called, or 0. */
nanoseconds model_deadline(const struct model *model);
void model_keep_time(struct model *model, nanoseconds now);

/* Ends whatever is left. */
void model_free(struct model *model);

/* NULL if it is not known to be open. */
static inline struct descriptor *descriptor_find(const struct descriptor_table *table, int number)
{
    return map_get(&table->by_number, (uint32_t)number);
}

#endif
