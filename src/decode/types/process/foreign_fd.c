/* Descriptors that belong to another process than the caller. */
#include "decode/decoder.h"

static struct value *decode_foreign_fd(struct decoder *decoder, struct place place, pid_t owner)
{
    struct value *fd = decode_type(decoder, TYPE(int), place);

    if (owner != 0) {
        fd->role = ROLE_FD;
        decode_fd_referent(decoder, fd, owner, place.phase);
    }
    return fd;
}

EXTERN_TYPE(fd_of_pid)
{
    pid_t id = (pid_t)parameters[0];

    return decode_foreign_fd(
        decoder, place, decoder->options->fds ? decode_task_by_id(decoder, id, place.phase) : 0);
}

EXTERN_TYPE(fd_of_pidfd)
{
    int pidfd = (int)parameters[0];

    return decode_foreign_fd(
        decoder, place,
        decoder->options->fds ? decode_task_by_pidfd(decoder, pidfd, place.phase) : 0);
}
