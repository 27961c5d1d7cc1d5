#include "cli/destination.h"

#include "base/untrusted.h"
#include "cli/requests.h"

#include <errno.h>
#include <paths.h>
#include <spawn.h>
#include <sys/stat.h>

static bool is_same_file(const struct stat *file, int fd)
{
    struct stat other;

    return fstat(fd, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static void choose_buffering(struct outputs *outputs, int fd)
{
    struct stat file = {0};

    outputs->is_terminal = isatty(fd);
    fstat(fd, &file);
    bool keeps_order = !S_ISCHR(file.st_mode); /* /dev/null has none to keep */
    bool shared = outputs->options->command && keeps_order &&
                  (is_same_file(&file, STDOUT_FILENO) || is_same_file(&file, STDERR_FILENO));

    outputs->streams.unbuffered = !outputs->options->fast && /* whose lines come late anyway */
                                  (shared || (outputs->is_terminal && outputs->options->command));
    outputs->may_mute = !S_ISREG(file.st_mode) && outputs->options->pids.count > 0;
}

static struct error *use_prefix(struct logs *logs, const char *prefix)
{
    logs->prefix = prefix;
    logs->directory = untrusted_hold_directory(prefix);
    if (logs->directory < 0 || faccessat(logs->directory, ".", W_OK, AT_EACCESS) != 0)
        return error_from_errno("Can't fopen '%s.PID'", prefix);
    return NULL;
}

/* Returns the fd to write to, or -1 with errno set. */
static int start_reader(const char *command, pid_t *reader)
{
    char *argv[] = {"sh", "-c", (char *)command, NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);

    int error = posix_spawn(reader, _PATH_BSHELL, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (error != 0)
        close(ends[1]);
    errno = error;
    return error != 0 ? -1 : ends[1];
}

/* NULL, with errno set, on failure. */
static struct stream *open_stream(struct outputs *outputs, const char *command)
{
    int standard = outputs->options->to_standard_output ? STDOUT_FILENO : STDERR_FILENO;
    const char *name = standard == STDOUT_FILENO ? "standard output" : "standard error";
    int fd = command ? start_reader(command, &outputs->reader)
                     : fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

    return fd < 0 ? NULL : stream_adopt(&outputs->streams, fd, command ?: name);
}

struct error *destination_open(struct outputs *outputs)
{
    const struct options *options = outputs->options;
    const char *path = options->separate_files ? NULL : options->output_path;
    struct logs *logs = &outputs->logs;

    *logs = (struct logs){.streams = &outputs->streams, .shared.fresh = true};
    logs->shared.stream =
        path ? stream_open(&outputs->streams, path) : open_stream(outputs, options->output_command);
    if (!logs->shared.stream)
        return path ? error_from_errno("Can't fopen '%s'", path)
                    : error_from_errno("cannot write to %s",
                                       options->output_command ?: "standard error");
    requests.log = logs->shared.stream->fd;
    if (options->separate_files)
        return use_prefix(logs, options->output_path);
    choose_buffering(outputs, logs->shared.stream->fd);
    return NULL;
}

struct error *destination_close(struct outputs *outputs)
{
    struct error *error = stream_set_close(&outputs->streams);

    requests.log = 0;
    return error;
}
