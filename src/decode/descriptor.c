/* Tells what a descriptor is open on.
 *
 * Details are notations. Text shows the fields that the template has room for; the others, such as
 * `kind`, are for typed outputs. */
#include "decode/decoder.h"

#include "base/text.h"

#include <fcntl.h>

static struct value *decode_path(struct decoder *decoder, int64_t key, enum phase phase)
{
    static const char suffix[] = " (deleted)";
    const size_t length = sizeof suffix - 1;
    struct value *path = decode_fact(decoder, phase, FACT_FD_PATH, key);

    /* A file may really have such a name. */
    if (path && path->length > length && strcmp(path->text + path->length - length, suffix) == 0 &&
        decode_fact(decoder, phase, FACT_FD_IS_UNLINKED, key)) {
        path->length -= length;
        path->traits |= VALUE_DELETED;
    }
    return path;
}

static struct value *decode_device(struct arena *arena, const struct fd_details *details)
{
    bool is_master = details->device.terminal >= 0;
    struct value *device = value_notation(arena, is_master ? "% %:% @/dev/pts/%" : "% %:%");

    device->traits = VALUE_ASIDE;
    value_add(device, "kind",
              value_name(arena, details->kind == FD_BLOCK_DEVICE ? "block" : "char"));
    value_add(device, "major", value_integer(arena, details->device.major, 0));
    value_add(device, "minor", value_integer(arena, details->device.minor, 0));
    if (is_master)
        value_add(device, "terminal", value_integer(arena, (uint64_t)details->device.terminal, 0));
    return device;
}

static struct value *decode_eventfd(struct arena *arena, const struct fd_details *details)
{
    struct value *event = value_notation(arena, "{eventfd-count=%}");

    value_add(event, "count", value_integer(arena, details->event.count, VALUE_HEX));
    if (details->event.id >= 0) {
        event->text = "{eventfd-count=%, eventfd-id=%}";
        value_add(event, "id", value_integer(arena, (uint64_t)details->event.id, 0));
    }
    if (details->event.is_semaphore >= 0) {
        event->text = "{eventfd-count=%, eventfd-id=%, eventfd-semaphore=%}";
        value_add(event, "semaphore",
                  value_integer(arena, (uint64_t)details->event.is_semaphore, 0));
    }
    value_add(event, "kind", value_name(arena, "eventfd"));
    return event;
}

static struct value *decode_labelled(struct arena *arena, const char *kind, const char *name,
                                     struct value *field)
{
    struct value *details = value_notation(arena, "%:%");

    value_add(details, "kind", value_name(arena, kind));
    value_add(details, name, field);
    return details;
}

static struct value *decode_details(struct decoder *decoder, const struct fd_details *details)
{
    struct arena *arena = decoder->arena;
    struct place signals = {.bytes = (const uint8_t *)&details->signals, .size = sizeof(uint64_t)};

    switch (details->kind) {
    case FD_EVENTFD:
        return decode_eventfd(arena, details);
    case FD_PIDFD:
        return details->pid == 0 ? NULL
                                 : decode_labelled(arena, "pid", "pid",
                                                   value_integer(arena, (uint64_t)details->pid, 0));
    case FD_SIGNALFD:
        return decode_labelled(arena, "signalfd", "signals",
                               decode_type(decoder, TYPE(sigset), signals, signals.size));
    default:
        return decode_device(arena, details);
    }
}

/* Sets *found unless the options ask nothing about this kind of file. It may have no details. */
static struct value *find_details(struct decoder *decoder, int64_t key, const struct value *path,
                                  enum phase phase, bool *found)
{
    static const unsigned wanted_by[] = {
        [FD_CHARACTER_DEVICE] = SHOW_FD_DEVICE, [FD_BLOCK_DEVICE] = SHOW_FD_DEVICE,
        [FD_EVENTFD] = SHOW_FD_EVENTFD,         [FD_PIDFD] = SHOW_FD_PIDFD,
        [FD_SIGNALFD] = SHOW_FD_SIGNALFD,
    };
    unsigned wanted = decoder->options->fds;
    struct fd_details details;
    struct socket_details socket;

    if (starts_with(path->text, "socket:[")) {
        *found = (wanted & SHOW_FD_SOCKET) &&
                 decode_typed_fact(decoder, phase, FACT_FD_SOCKET, key, &socket, sizeof socket);
        return *found ? decode_socket_details(decoder, &socket) : NULL;
    }
    *found = (wanted & ~(SHOW_FD_PATH | SHOW_FD_SOCKET)) &&
             decode_typed_fact(decoder, phase, FACT_FD_DETAILS, key, &details, sizeof details) &&
             (wanted & wanted_by[details.kind]);
    return *found ? decode_details(decoder, &details) : NULL;
}

void decode_fd_referent(struct decoder *decoder, struct value *fd, pid_t owner, enum phase phase)
{
    int number = (int)fd->number;
    bool is_cwd = number == AT_FDCWD && fd->role == ROLE_DIRFD, found;

    if (decoder->options->fds == 0 || (number < 0 && !is_cwd))
        return;

    struct value *path = decode_path(decoder, fact_key(owner, number), phase);
    if (!path)
        return;

    struct value *details = find_details(decoder, fact_key(owner, number), path, phase, &found);
    if (!found && !(decoder->options->fds & SHOW_FD_PATH))
        return;
    fd->referent = value_new(decoder->arena, VALUE_STRUCT);
    value_add(fd->referent, "path", path);
    value_add(fd->referent, "details", details);
}

pid_t decode_task_by_pidfd(struct decoder *decoder, int pidfd, enum phase phase)
{
    struct fd_details details;
    bool known = pidfd >= 0 && decode_typed_fact(decoder, phase, FACT_FD_DETAILS, pidfd, &details,
                                                 sizeof details);

    return known && details.kind == FD_PIDFD ? details.pid : 0;
}
