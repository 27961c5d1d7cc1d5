/* Open files that could not be used or locked, and what needed a privilege. */
#include "base/text.h"
#include "report/why/inquiry.h"
#include "report/wording.h"
#include "report/wording_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>

static void explain_storage(struct buffer *cause, struct inquiry *inquiry,
                            const struct model_call *call, const struct open_file *file)
{
    int error = call->call->error;
    struct resource_limit limit;
    auto_viewpoint struct viewpoint view;
    bool can_look = viewpoint_open(&view, call->thread->source, &inquiry->device_kinds);
    auto_close int handle = file == call->files[0] && file->kind == FILE_NAMED
                                ? viewpoint_handle(&view, (int)call->call->registers[0])
                                : -1;
    struct walk_step step = {handle};

    if (error == EFBIG &&
        source_typed_fact(call->thread->source, FACT_LIMIT, RLIMIT_FSIZE, &limit, sizeof limit) &&
        limit.soft != NO_LIMIT)
        buffer_add_format(cause, "its files are limited to %s (ulimit -f)",
                          phrase_bytes(limit.soft).text);
    else if (error == EISDIR)
        buffer_add(cause, "it is a directory");
    else if (error == EPIPE || error == ECONNRESET)
        buffer_add(cause, "the other end has closed it");
    else if (!can_look || !handle_status(handle, &step.status) ||
             !explain_file_system(cause, &view, &step, error))
        buffer_add(cause, strerror(error));
}

static enum gravity storage_gravity(const struct open_file *file, int error)
{
    bool is_disk = file->kind == FILE_NAMED && !starts_with(file->name, "/dev/");

    if (error == ENOSPC || error == EDQUOT || error == EFBIG || (error == EIO && is_disk))
        return GRAVITY_REAL;
    return error == EISDIR || error == ETIMEDOUT ? GRAVITY_SUSPECT : GRAVITY_PROBE;
}

void inquire_of_file(struct inquiry *inquiry, const struct model_call *call, const char *verb,
                     const struct open_file *file)
{
    auto_buffer struct buffer place = {0}, cause = {0};

    open_file_format(&place, file);

    struct deed deed = deed_of(call, "", buffer_text(&place));
    if (failures_repeat(&inquiry->failures, &deed))
        return;
    explain_storage(&cause, inquiry, call, file);
    failures_add(&inquiry->failures, &deed, verb, deed.place, buffer_text(&cause))->gravity =
        storage_gravity(file, deed.error);
}

static bool sets_lock(const struct call *call)
{
    enum { F_SETLK64_OF_32_BITS = 13 };
    int operation = (int)call->registers[1];

    if (strcmp(call->name, "flock") == 0)
        return !(operation & LOCK_UN);
    return operation == F_SETLK || operation == F_OFD_SETLK || operation == F_SETLK64_OF_32_BITS;
}

/* This EAGAIN is a refusal: nothing will tell the program when to try again. */
void inquire_of_lock(struct inquiry *inquiry, const struct model_call *call)
{
    if (!call->files[0] || !sets_lock(call->call))
        return;

    struct deed deed = deed_of(call, "a lock", call->files[0]->name);
    if (deed.error == 0)
        failures_resolve(&inquiry->failures, &deed);
    else if ((deed.error == EAGAIN || deed.error == EACCES) &&
             !failures_repeat(&inquiry->failures, &deed))
        failures_add(&inquiry->failures, &deed, "lock", deed.place, "another holds a lock on it")
            ->gravity = GRAVITY_SUSPECT;
}

void inquire_of_privilege(struct inquiry *inquiry, const struct model_call *call)
{
    struct deed deed = deed_of(call, call->call->name, NULL);
    auto_buffer struct buffer cause = {0};

    if ((deed.error != EPERM && deed.error != EACCES) || failures_repeat(&inquiry->failures, &deed))
        return;

    auto_viewpoint struct viewpoint view;
    if (viewpoint_open(&view, call->thread->source, &inquiry->device_kinds) &&
        view.identity.uid != 0) {
        buffer_add(&cause, "user ");
        add_account_name(&cause, &view, "/etc/passwd", view.identity.uid);
        buffer_add(&cause, " has no privilege for that");
    } else {
        buffer_add(&cause, "it lacks a capability, or a sandbox forbids that");
    }
    failures_add(&inquiry->failures, &deed, deed.call, "", buffer_text(&cause))->gravity =
        GRAVITY_SUSPECT;
}
