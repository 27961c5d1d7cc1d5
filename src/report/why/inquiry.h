/* What the parts of --why share. Each takes the calls of one kind as they end, failed or not. */
#ifndef REPORT_WHY_INQUIRY_H
#define REPORT_WHY_INQUIRY_H

#include "event/named_calls.h"
#include "report/report.h"
#include "report/why/failures.h"
#include "report/why/path_cause.h"

struct inquiry {
    struct report report;
    struct call_index kinds, intents;
    struct failures failures;
    struct map device_kinds; /* for viewpoints */
    struct decode_pool complaints;

    /* The command, or else the first process that was attached. */
    const struct process *first;
    char first_name[16];
    bool has_first, first_has_exited;
    int first_status;
};

static inline struct deed deed_of(const struct model_call *call, const char *name,
                                  const char *place)
{
    return (struct deed){call->thread->process,
                         call->call->name,
                         name,
                         place,
                         .error = call->call->error,
                         .time = call->call->ended ?: call->call->began};
}

/* paths.c */

extern const struct named_calls path_intents[];
void inquire_of_paths(struct inquiry *inquiry, const struct model_call *call);

/* For a path that is not among the call's arguments. */
void inquire_of_path(struct inquiry *inquiry, const struct model_call *call, const char *verb,
                     struct path_argument path, unsigned intent);

/* sockets.c */

void inquire_of_connect(struct inquiry *inquiry, const struct model_call *call);
void inquire_of_bind(struct inquiry *inquiry, const struct model_call *call);
void inquire_of_getsockopt(struct inquiry *inquiry, const struct model_call *call);

/* As it begins, for a socket that has a note. */
void inquire_of_close(struct inquiry *inquiry, const struct model_call *call);

/* Returns false for a failure that is not about reaching the peer. */
bool inquire_of_traffic(struct inquiry *inquiry, const struct model_call *call,
                        struct open_file *socket);

/* refusals.c */

/* For a call on it that failed. */
void inquire_of_file(struct inquiry *inquiry, const struct model_call *call, const char *verb,
                     const struct open_file *file);
void inquire_of_lock(struct inquiry *inquiry, const struct model_call *call);
void inquire_of_privilege(struct inquiry *inquiry, const struct model_call *call);

/* exhaustion.c. Returns false unless the call failed for want of something that has a limit. */
bool inquire_of_limits(struct inquiry *inquiry, const struct model_call *call);

/* signals.c */

void inquire_of_signal(struct observer *observer, struct model_thread *thread,
                       const struct event *event);
void inquire_of_death(struct inquiry *inquiry, struct process *process);

/* answer.c */
void inquiry_write_answer(struct inquiry *inquiry);

#endif
