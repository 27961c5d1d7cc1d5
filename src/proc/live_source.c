#include "proc/live_source.h"

#include "proc/memory.h"
#include "proc/procfs.h"

#include <fcntl.h>
#include <net/if.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>

/* Another thread can rename this one through /proc, which no stop announces. */
#define COMM_LIFETIME (10 * MILLISECOND)

static const struct thread *thread_of(struct source *source)
{
    return CONTAINER_OF(source, struct live_source, source)->thread;
}

static ssize_t read_memory(struct source *source, enum phase phase, remote_addr address,
                           void *bytes, size_t size)
{
    (void)phase;
    return (ssize_t)memory_read_some(thread_of(source)->tid, address, bytes, size);
}

static bool add_comm(struct live_source *live, struct buffer *out)
{
    nanoseconds now = clock_now();
    auto_buffer struct buffer comm = {0};

    if (now >= live->comm_expires && proc_read_comm(live->thread->tid, &comm)) {
        snprintf(live->comm, sizeof live->comm, "%s", buffer_text(&comm));
        live->comm_expires = now + COMM_LIFETIME;
    }
    buffer_add(out, live->comm);
    return live->comm_expires != 0;
}

static bool add_fd_path(pid_t tid, int fd, struct buffer *out)
{
    auto_free char *name = fd == AT_FDCWD ? xstrdup("cwd") : xasprintf("fd/%d", fd);

    return proc_read_link(tid, name, out);
}

/* The link ends in " (deleted)" either way: see whether that name leads to the file. */
static bool is_unlinked(pid_t tid, int fd)
{
    auto_buffer struct buffer path = {0};
    auto_free char *link =
        fd == AT_FDCWD ? xasprintf("/proc/%d/cwd", tid) : xasprintf("/proc/%d/fd/%d", tid, fd);
    struct stat opened, named;

    return !add_fd_path(tid, fd, &path) || stat(link, &opened) != 0 ||
           lstat(buffer_text(&path), &named) != 0 || opened.st_ino != named.st_ino ||
           opened.st_dev != named.st_dev;
}

static bool add_interface_name(unsigned index, struct buffer *out)
{
    char name[IF_NAMESIZE];

    if (!if_indextoname(index, name))
        return false;
    buffer_add(out, name);
    return true;
}

/* This is asked at every send and receive, so other sockets are told by name, and not borrowed. */
static bool add_netlink_protocol(const struct thread *thread, int fd, struct buffer *out)
{
    static const char netlink[] = "NETLINK";
    auto_free char *link = xasprintf("/proc/%d/fd/%d", thread->tid, fd);
    char kind[sizeof netlink];
    int protocol;

    if (getxattr(link, "system.sockprotoname", kind, sizeof kind) != sizeof kind ||
        memcmp(kind, netlink, sizeof kind) != 0)
        return false;

    auto_close int socket = proc_borrow_fd(thread->pid, fd);
    if (getsockopt(socket, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof protocol}) != 0)
        return false;
    buffer_add_bytes(out, &protocol, sizeof protocol);
    return true;
}

static bool find_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                      struct buffer *out)
{
    const struct thread *thread = thread_of(source);

    (void)phase;
    switch (fact) {
    case FACT_FD_PATH:
        return add_fd_path(thread->tid, (int)key, out);
    case FACT_FD_IS_UNLINKED:
        return is_unlinked(thread->tid, (int)key);
    case FACT_COMM:
        return add_comm(CONTAINER_OF(source, struct live_source, source), out);
    case FACT_INTERFACE_NAME:
        return add_interface_name((unsigned)key, out);
    case FACT_NETLINK_PROTOCOL:
        return add_netlink_protocol(thread, (int)key, out);
    }
    return false;
}

void live_source_init(struct live_source *live, const struct thread *thread)
{
    *live = (struct live_source){.source = {read_memory, find_fact}, .thread = thread};
}

void live_source_forget_comm(struct live_source *live)
{
    live->comm_expires = MIN(live->comm_expires, 1);
}
