/* Open files: what they are, and how long they last. */
#include "base/text.h"
#include "model/internal.h"
#include "model/paths.h"

#include <fcntl.h>

/* A receiver that is not traced never claims its parcel. */
#define PARCEL_LIFETIME (2 * SECOND)

enum { MAX_PARCELS = 1024 };

static enum file_kind kind_of(const char *name)
{
    if (name[0] == '/')
        return starts_with(name, "/memfd:") ? FILE_OTHER : FILE_NAMED;
    return starts_with(name, "socket:[") ? FILE_SOCKET
           : starts_with(name, "pipe:[") ? FILE_PIPE
                                         : FILE_OTHER;
}

static uint64_t socket_inode(const char *name)
{
    return strtoull(name + strlen("socket:["), NULL, 10);
}

struct open_file *file_hold(struct open_file *file)
{
    if (file)
        file->references++;
    return file;
}

void file_release(struct model *model, struct open_file *file)
{
    if (!file || --file->references > 0)
        return;
    file->closed = model->now;
    NOTIFY(model, file_closed, file);
    if (file->kind == FILE_SOCKET)
        map_remove(&model->sockets, socket_inode(file->name));
    free(file->socket);
    free(file->name);
    free(file);
}

void file_learn_socket(struct open_file *file, struct model_thread *thread, int number)
{
    struct socket_details details;

    if (!source_typed_fact(thread->source, FACT_FD_ADDRESSES, fact_key(0, number), &details,
                           sizeof details))
        return;
    file->socket = file->socket ?: NEW(struct socket_details);
    *file->socket = details;
}

void parcel_send(struct model *model, struct open_file *file)
{
    if (model->parcels.count == MAX_PARCELS)
        parcels_expire(model, model->parcels.items[0].expires);
    vector_push(&model->parcels, (struct parcel){file_hold(file), model->now + PARCEL_LIFETIME});
}

void parcels_expire(struct model *model, nanoseconds now)
{
    while (model->parcels.count > 0 && model->parcels.items[0].expires <= now) {
        struct open_file *file = model->parcels.items[0].file;
        vector_remove(&model->parcels, 0);
        file_release(model, file);
    }
}

/* The two ends of a pipe have one name. */
static struct open_file *claim_parcel(struct model *model, const char *name, int flags)
{
    for (size_t i = 0; i < model->parcels.count; i++) {
        struct open_file *file = model->parcels.items[i].file;
        if (strcmp(file->name, name) == 0 && ((file->flags ^ flags) & O_ACCMODE) == 0) {
            vector_remove(&model->parcels, i);
            return file;
        }
    }
    return NULL;
}

static int flags_of(struct model_thread *thread, int number, enum file_kind kind,
                    const struct model_call *opener)
{
    int flags = opener ? call_open_flags(opener) : -1;

    if (flags >= 0)
        return flags;
    if (kind == FILE_SOCKET || !source_typed_fact(thread->source, FACT_FD_FLAGS,
                                                  fact_key(0, number), &flags, sizeof flags))
        return O_RDWR;
    return flags;
}

/* /proc is closed to us once a program makes itself undumpable, but an open still opened. */
static char *name_of(struct model_thread *thread, int number, const struct model_call *opener)
{
    struct buffer name = {0};

    if (thread->source->fact(thread->source, PHASE_EXIT, FACT_FD_PATH, fact_key(0, number), &name))
        return buffer_text(&name);
    buffer_free(&name);
    if (!opener || call_open_flags(opener) < 0)
        return NULL;

    auto_paths struct call_paths paths = call_paths(opener);
    return paths.count > 0 ? path_absolute(thread, paths.items[0]) : NULL;
}

struct open_file *file_identify(struct model *model, struct model_thread *thread, int number,
                                const struct model_call *opener)
{
    auto_free char *name = name_of(thread, number, opener);

    if (!name)
        return NULL;

    enum file_kind kind = kind_of(name);
    int flags = opener ? flags_of(thread, number, kind, opener) : O_RDWR;
    bool is_received = opener && starts_with(opener->call->name, "recv");
    struct open_file *file = is_received ? claim_parcel(model, name, flags) : NULL;
    if (!file && kind == FILE_SOCKET)
        file = file_hold(map_get(&model->sockets, socket_inode(name)));
    if (file)
        return file;

    file = NEW(struct open_file);
    *file = (struct open_file){.kind = kind,
                               .name = xstrdup(name),
                               .flags = flags,
                               .opened = model->now,
                               .was_open = !opener || is_received,
                               .is_accepted = opener && starts_with(opener->call->name, "accept"),
                               .is_sketch = !opener,
                               .references = 1};
    if (kind != FILE_SOCKET)
        return file;
    map_put(&model->sockets, socket_inode(name), file);
    if (model->needs->sockets && opener && strcmp(opener->call->name, "socket") != 0)
        file_learn_socket(file, thread, number);
    return file;
}

void file_complete(struct model *model, struct open_file *file, struct model_thread *thread,
                   int number)
{
    if (!file->is_sketch)
        return;
    file->is_sketch = false;
    file->flags = flags_of(thread, number, file->kind, NULL);
    if (file->kind == FILE_SOCKET && model->needs->sockets)
        file_learn_socket(file, thread, number);
}
