#include "output/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>

void stream_set_fail(struct stream_set *set, const char *name, int error)
{
    if (set->failure == 0) {
        set->failure = error;
        set->failed_name = xstrdup(name);
    }
}

struct stream *stream_adopt(struct stream_set *set, int fd, const char *name)
{
    struct stream *stream = NEW(struct stream);

    *stream = (struct stream){.fd = fd, .name = xstrdup(name), .set = set};
    vector_push(&set->streams, stream);
    return stream;
}

struct stream *stream_open(struct stream_set *set, const char *path)
{
    int fd =
        open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (set->appends ? O_APPEND : O_TRUNC),
             0666);

    return fd < 0 ? NULL : stream_adopt(set, fd, path);
}

void stream_flush(struct stream *stream)
{
    struct stream_set *set = stream->set;
    size_t done = 0;

    while (done < stream->buffer.length && set->failure == 0) {
        if (set->impatient && *set->impatient)
            break;
        ssize_t count =
            write(stream->fd, stream->buffer.bytes + done, stream->buffer.length - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno == EAGAIN) /* the program shares the file, and made it non-blocking */
            poll(&(struct pollfd){stream->fd, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            stream_set_fail(set, stream->name, errno);
    }
    buffer_cut(&stream->buffer, 0, set->failure ? stream->buffer.length : done);
}

void stream_set_flush(struct stream_set *set)
{
    set->dirty = false;
    vector_each(stream, &set->streams)
        stream_flush(*stream);
}

void stream_set_drop_partial_lines(struct stream_set *set)
{
    vector_each(stream, &set->streams) {
        struct buffer *text = &(*stream)->buffer;
        while (text->length > 0 && text->bytes[text->length - 1] != '\n')
            text->length--;
    }
}

void stream_close(struct stream *stream)
{
    struct stream_set *set = stream->set;
    const volatile sig_atomic_t *impatient = set->impatient;

    set->impatient = NULL;
    stream_flush(stream);
    set->impatient = impatient;
    if (close(stream->fd) != 0 && errno != EINTR)
        stream_set_fail(set, stream->name, errno);

    size_t index = set->streams.count - 1;
    while (set->streams.items[index] != stream)
        index--;
    vector_remove(&set->streams, index);
    buffer_free(&stream->buffer);
    free(stream->name);
    free(stream);
}

struct error *stream_set_close(struct stream_set *set)
{
    struct error *error = NULL;

    while (set->streams.count > 0)
        stream_close(*vector_last(&set->streams));
    vector_free(&set->streams);
    if (set->failure != 0)
        error = error_new("%s: %s", set->failed_name, strerror(set->failure));
    free(set->failed_name);
    set->failed_name = NULL;
    return error;
}
