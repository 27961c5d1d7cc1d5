#include "cli/outputs.h"

#include "cli/message.h"
#include "output/json.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <sys/stat.h>

static bool is_same_file(const struct stat *file, int fd)
{
    struct stat other;

    return fstat(fd, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static void choose_buffering(struct outputs *outputs, int fd)
{
    struct stat file = {0};
    bool terminal = isatty(fd);

    fstat(fd, &file);
    bool keeps_order = !S_ISCHR(file.st_mode); /* /dev/null has none to keep */
    bool shared = outputs->options->command && keeps_order &&
                  (is_same_file(&file, STDOUT_FILENO) || is_same_file(&file, STDERR_FILENO));

    outputs->streams.unbuffered = shared || (terminal && outputs->options->command);
    outputs->may_mute = !S_ISREG(file.st_mode) && outputs->options->pids.count > 0;
}

static struct error *check_prefix(const char *prefix)
{
    auto_free char *copy = xstrdup(prefix);
    auto_free char *directory = xasprintf("%s/.", dirname(copy));

    return eaccess(directory, W_OK) == 0 ? NULL
                                         : error_from_errno("cannot write to %s.PID", prefix);
}

static struct error *open_logs(struct outputs *outputs)
{
    const struct options *options = outputs->options;
    struct logs *logs = &outputs->logs;

    *logs = (struct logs){.streams = &outputs->streams, .shared.fresh = true};
    if (options->output_path && !options->separate_files) {
        logs->shared.stream = stream_open(&outputs->streams, options->output_path);
        if (!logs->shared.stream)
            return error_from_errno("cannot write to %s", options->output_path);
    } else {
        int fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        if (fd < 0)
            return error_from_errno("cannot write to standard error");
        logs->shared.stream = stream_adopt(&outputs->streams, fd, "standard error");
    }
    if (options->separate_files) {
        logs->prefix = options->output_path;
        return check_prefix(logs->prefix);
    }
    choose_buffering(outputs, logs->shared.stream->fd);
    return NULL;
}

struct error *outputs_open(struct outputs *outputs, const struct options *options)
{
    /* As strace has it: a command traced to a file keeps the terminal to itself. */
    *outputs = (struct outputs){.options = options,
                                .announces = options->quiet == 0 &&
                                             !(options->output_path && options->command) &&
                                             !(options->json && !options->output_path)};

    struct error *error = open_logs(outputs);
    if (error)
        return error;
    if (!options->hide_log)
        outputs->log = options->json
                           ? json_sink_new(&outputs->logs, &options->decoding, options->outcomes)
                           : text_sink_new(&outputs->logs, &options->text, &options->decoding,
                                           options->outcomes);
    if (options->summarize)
        outputs->summary = summary_sink_new(&outputs->logs.shared, &options->summary);
    return NULL;
}

/* When the log is on standard error, messages go through its buffer and cannot block us either. */
static void write_to_stderr(struct outputs *outputs, const char *line)
{
    struct stream *stream = outputs->logs.shared.stream;

    if (outputs->options->output_path) {
        fputs(line, stderr);
        return;
    }
    buffer_add(&stream->buffer, line);
    stream_commit(stream);
}

void outputs_notice(struct outputs *outputs, const char *text)
{
    auto_free char *line = message_line(text);

    write_to_stderr(outputs, line);
}

static void announce_thread(struct outputs *outputs, const struct event *event)
{
    auto_buffer struct buffer text = {0};

    if (event->kind == EVENT_START &&
        (event->start.cause == START_LAUNCHED || event->start.cause == START_SIBLING))
        return;
    buffer_add_format(&text, "Process %d %s", event->thread->tid,
                      event->kind == EVENT_START ? "attached" : "detached");
    if (event->kind == EVENT_START && event->start.threads > 1)
        buffer_add_format(&text, " with %zu threads", event->start.threads);
    outputs_notice(outputs, buffer_text(&text));
}

static void announce_abi(struct outputs *outputs, pid_t tid, const struct abi *abi)
{
    if (abi == (map_get(&outputs->abis, (uint64_t)tid) ?: abis))
        return;
    map_put(&outputs->abis, (uint64_t)tid, (void *)abi);

    auto_free char *line =
        xasprintf("[ Process PID=%d runs in %u bit mode. ]\n", tid, 8 * abi->word_size);
    write_to_stderr(outputs, line);
}

static void announce(struct outputs *outputs, const struct event *event)
{
    if (event->kind == EVENT_CALL_BEGIN && !event->call->library)
        announce_abi(outputs, event->thread->tid, event->call->abi);
    if (event->kind == EVENT_START || event->kind == EVENT_DETACH)
        announce_thread(outputs, event);
    if (event->kind == EVENT_EXIT || event->kind == EVENT_DETACH)
        map_remove(&outputs->abis, (uint64_t)event->thread->tid);
}

static bool is_missed(struct outputs *outputs, const struct event *event)
{
    if (event->kind == EVENT_CALL_END)
        return !event->call->view;
    if (!outputs->muted || (event->kind != EVENT_CALL_BEGIN && event->kind != EVENT_SIGNAL))
        return false;
    outputs->missed++;
    return true;
}

void outputs_handle(struct outputs *outputs, const struct event *event)
{
    if (outputs->announces)
        announce(outputs, event);
    if (outputs->log && !is_missed(outputs, event))
        outputs->log->handle(outputs->log, event);
    if (outputs->summary)
        outputs->summary->handle(outputs->summary, event);
}

void outputs_set_suspended(struct outputs *outputs, bool suspended)
{
    outputs->muted = suspended && outputs->may_mute;
    if (outputs->muted || outputs->missed == 0)
        return;

    auto_free char *text = xasprintf(
        "%" PRIu64 " calls and signals were not shown while trace was suspended", outputs->missed);
    outputs->missed = 0;
    outputs_notice(outputs, text);
}

struct error *outputs_close(struct outputs *outputs)
{
    outputs_set_suspended(outputs, false);
    if (outputs->log)
        outputs->log->finish(outputs->log);
    if (outputs->summary)
        outputs->summary->finish(outputs->summary);
    logs_free(&outputs->logs);
    map_free(&outputs->abis);
    return stream_set_close(&outputs->streams);
}
