/* What the parts of the model share. */
#ifndef MODEL_INTERNAL_H
#define MODEL_INTERNAL_H

#include "model/effects.h"
#include "model/model.h"

/* A file that was sent with SCM_RIGHTS, and may yet be received. */
struct parcel {
    struct open_file *file;
    nanoseconds expires;
};

struct model {
    const struct model_needs *needs;
    struct observer *observers[MAX_OBSERVERS];
    size_t observer_count;
    nanoseconds now; /* of the event in hand */

    struct map processes, threads; /* by id */
    struct map calls;              /* by the address of the record */
    struct map sockets;            /* by inode */
    VECTOR(struct parcel) parcels; /* oldest first */

    struct decode_pool pool, own_pool; /* for observers, and for the model alone */
    struct call_effect effects[MAX_ABIS][MAX_SYSCALLS];
};

#define NOTIFY(model, callback, ...)                                 \
    do {                                                             \
        for (size_t at_ = 0; at_ < (model)->observer_count; at_++) { \
            struct observer *observer_ = (model)->observers[at_];    \
            if (observer_->on->callback)                             \
                observer_->on->callback(observer_, __VA_ARGS__);     \
        }                                                            \
    } while (0)

/* files.c */

/* What a thread's fd is open on, with a reference for the caller; NULL if it is not open. For one
 * that the call has just made, pass the call. Any other may be a sketch. */
struct open_file *file_identify(struct model *model, struct model_thread *thread, int number,
                                const struct model_call *opener);
void file_complete(struct model *model, struct open_file *file, struct model_thread *thread,
                   int number);
struct open_file *file_hold(struct open_file *file);

/* Accepts NULL. */
void file_release(struct model *model, struct open_file *file);
void file_learn_socket(struct open_file *file, struct model_thread *thread, int number);

void parcel_send(struct model *model, struct open_file *file);
void parcels_expire(struct model *model, nanoseconds now);

/* descriptors.c */

struct descriptor_table *table_new(void);
struct descriptor_table *table_hold(struct descriptor_table *table);
void table_release(struct model *model, struct descriptor_table *table);
void table_inherit(struct model *model, struct model_thread *heir,
                   const struct descriptor_table *table);

/* Gives the thread a copy of its table, if any other thread uses that. */
void table_unshare(struct model *model, struct model_thread *thread);

/* Forgets the descriptors that the kernel does not list. */
void table_prune(struct model *model, struct model_thread *thread);

/* The same, and adds those that are missing. */
void table_take_stock(struct model *model, struct model_thread *thread,
                      enum descriptor_origin origin);

/* Takes over a reference to the file, and closes whatever had the number. */
void descriptor_open(struct model *model, struct model_thread *thread, int number,
                     struct open_file *file, enum descriptor_origin origin,
                     struct model_call *call);
void descriptors_close(struct model *model, struct descriptor_table *table, uint32_t first,
                       uint32_t last);

/* What an fd is open on, even one whose opening was not seen. NULL if nothing. */
struct open_file *descriptor_file(struct model *model, struct model_thread *thread, int number);

/* calls.c */

void call_begin(struct model *model, struct model_thread *thread, const struct call *call);
void call_end(struct model *model, struct model_thread *thread, const struct call *call);

#endif
