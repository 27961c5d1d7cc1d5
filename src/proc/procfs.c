#include "proc/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>

bool proc_read(pid_t tid, const char *name, struct buffer *out)
{
    auto_free char *path = xasprintf("/proc/%d/%s", tid, name);
    auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = -1;

    while (fd >= 0 &&
           (count = TEMP_FAILURE_RETRY(read(fd, buffer_reserve(out, BUFSIZ), BUFSIZ))) > 0)
        out->length += (size_t)count;
    return count == 0;
}

bool proc_read_link(pid_t tid, const char *name, struct buffer *out)
{
    auto_free char *path = xasprintf("/proc/%d/%s", tid, name);
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);

    if (length >= 0)
        buffer_add_bytes(out, target, (size_t)length);
    return length >= 0;
}

bool proc_read_comm(pid_t tid, struct buffer *out)
{
    size_t start = out->length;

    if (!proc_read(tid, "comm", out) || out->length == start)
        return false;
    out->length--; /* the newline */
    return true;
}

/* The text after "KEY:", or "" if there is no such line. */
static const char *status_field(const char *status, const char *key)
{
    auto_free char *label = xasprintf("\n%s:\t", key);
    const char *found = strstr(status, label);

    return found ? found + strlen(label) : "";
}

static uint64_t status_number(const char *status, const char *key, int radix)
{
    return strtoull(status_field(status, key), NULL, radix);
}

bool proc_read_status(pid_t tid, struct proc_status *status)
{
    auto_buffer struct buffer contents = {0};
    char *after_uid;

    if (!proc_read(tid, "status", &contents))
        return false;

    const char *text = buffer_text(&contents);
    *status = (struct proc_status){
        .state = *status_field(text, "State"),
        .pid = (pid_t)status_number(text, "Tgid", 10),
        .parent = (pid_t)status_number(text, "PPid", 10),
        .tracer = (pid_t)status_number(text, "TracerPid", 10),
        .uid = (uid_t)strtoul(status_field(text, "Uid"), &after_uid, 10),
        .is_kernel_thread = status_number(text, "Kthread", 10) != 0,
        .pending = status_number(text, "SigPnd", 16) | status_number(text, "ShdPnd", 16),
        .blocked = status_number(text, "SigBlk", 16),
        .ignored = status_number(text, "SigIgn", 16),
        .caught = status_number(text, "SigCgt", 16),
        .seccomp_filters = (unsigned)status_number(text, "Seccomp_filters", 10),
    };
    status->effective_uid = (uid_t)strtoul(after_uid, NULL, 10);
    if (status->seccomp_filters == 0 && status_number(text, "Seccomp", 10) != 0)
        status->seccomp_filters = 1;
    return true;
}

static pid_list numbered_entries(const char *path)
{
    pid_list numbers = {0};
    DIR *directory = opendir(path);

    if (!directory)
        return numbers;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
        if (number > 0)
            vector_push(&numbers, number);
    }
    closedir(directory);
    return numbers;
}

pid_list proc_threads(pid_t pid)
{
    auto_free char *path = xasprintf("/proc/%d/task", pid);

    return numbered_entries(path);
}

pid_list proc_open_fds(pid_t pid)
{
    auto_free char *path = xasprintf("/proc/%d/fd", pid);

    return numbered_entries(path);
}

/* Not every kernel has /proc/PID/task/TID/children. */
pid_list proc_children(pid_t pid)
{
    pid_list all = numbered_entries("/proc"), children = {0};
    struct proc_status status;

    vector_each(other, &all)
        if (proc_read_status(*other, &status) && status.parent == pid && status.state != 'Z')
            vector_push(&children, *other);
    vector_free(&all);
    return children;
}

uint64_t proc_auxv(pid_t tid, size_t word_size, uint64_t key)
{
    auto_buffer struct buffer auxv = {0};

    if (!proc_read(tid, "auxv", &auxv) || !auxv.bytes)
        return 0;
    for (size_t at = 0; at + 2 * word_size <= auxv.length; at += 2 * word_size) {
        uint64_t found = 0, value = 0;
        memcpy(&found, auxv.bytes + at, word_size);
        memcpy(&value, auxv.bytes + at + word_size, word_size);
        if (found == key)
            return value;
    }
    return 0;
}

int proc_borrow_fd(pid_t pid, int fd)
{
    auto_close int process = (int)syscall(SYS_pidfd_open, pid, 0);

    return process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, fd, 0);
}
