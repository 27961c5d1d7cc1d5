#include "proc/descriptors.h"

#include "base/untrusted.h"
#include "proc/pids.h"
#include "proc/procfs.h"

#include <fcntl.h>

enum { PTMX_MAJOR = 5, PTMX_MINOR = 2 };

char *descriptor_link(pid_t tid, int fd)
{
    if (fd == ROOT_DIRECTORY)
        return proc_path(tid, "root");
    return fd == AT_FDCWD ? proc_path(tid, "cwd") : proc_path(tid, "fd/%d", fd);
}

bool descriptor_path(pid_t tid, int fd, struct buffer *out)
{
    auto_free char *link = descriptor_link(tid, fd);

    return file_read_link(link, out);
}

bool descriptor_is_unlinked(pid_t tid, int fd)
{
    auto_free char *link = descriptor_link(tid, fd);
    auto_buffer struct buffer path = {0};
    struct stat opened, named;

    if (!file_read_link(link, &path) || stat(link, &opened) != 0)
        return true;

    auto_close int handle = untrusted_find(OUR_ROOT, buffer_text(&path), LINKS_REFUSED);
    return handle < 0 || fstat(handle, &named) != 0 || opened.st_ino != named.st_ino ||
           opened.st_dev != named.st_dev;
}

bool descriptor_status(pid_t tid, int fd, struct statx *status)
{
    auto_free char *link = descriptor_link(tid, fd);

    return statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_INO | STATX_SIZE, status) ==
           0;
}

char *descriptor_info(pid_t tid, int fd, struct buffer *info)
{
    auto_free char *path = proc_path(tid, "fdinfo/%d", fd);

    file_read(path, info);
    return buffer_text(info);
}

static int number_if_given(const char *info, const char *key)
{
    return *file_field(info, key) ? (int)file_number(info, key, 10) : -1;
}

static bool device_details(pid_t tid, int fd, struct fd_details *details)
{
    auto_buffer struct buffer info = {0};
    struct statx file;

    if (!descriptor_status(tid, fd, &file) || !(S_ISCHR(file.stx_mode) || S_ISBLK(file.stx_mode)))
        return false;
    *details = (struct fd_details){
        .kind = S_ISCHR(file.stx_mode) ? FD_CHARACTER_DEVICE : FD_BLOCK_DEVICE,
        .device = {file.stx_rdev_major, file.stx_rdev_minor, .terminal = -1},
    };
    if (file.stx_rdev_major == PTMX_MAJOR && file.stx_rdev_minor == PTMX_MINOR)
        details->device.terminal = number_if_given(descriptor_info(tid, fd, &info), "tty-index");
    return true;
}

static bool anonymous_details(const char *info, struct fd_details *details)
{
    if (*file_field(info, "eventfd-count")) {
        *details = (struct fd_details){.kind = FD_EVENTFD,
                                       .event = {file_number(info, "eventfd-count", 16),
                                                 number_if_given(info, "eventfd-id"),
                                                 number_if_given(info, "eventfd-semaphore")}};
    } else if (*file_field(info, "sigmask")) {
        *details =
            (struct fd_details){.kind = FD_SIGNALFD, .signals = file_number(info, "sigmask", 16)};
    } else if (*file_field(info, "Pid")) {
        pid_t listed = MAX(number_if_given(info, "Pid"), 0); /* -1 once it is reaped */
        *details = (struct fd_details){.kind = FD_PIDFD, .pid = pid_from_listed(listed)};
    } else {
        return false;
    }
    return true;
}

bool descriptor_details(pid_t tid, int fd, struct fd_details *details)
{
    auto_buffer struct buffer path = {0}, info = {0};

    if (!descriptor_path(tid, fd, &path))
        return false;

    /* Those of other kinds can be long: an epoll set's has a line for each member. */
    const char *name = buffer_text(&path);
    if (strcmp(name, "anon_inode:[eventfd]") == 0 || strcmp(name, "anon_inode:[signalfd]") == 0 ||
        strcmp(name, "anon_inode:[pidfd]") == 0)
        return anonymous_details(descriptor_info(tid, fd, &info), details);
    return name[0] == '/' && device_details(tid, fd, details);
}
