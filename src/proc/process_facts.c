#include "proc/process_facts.h"

#include "proc/descriptors.h"
#include "proc/netlink_family.h"
#include "proc/port_user.h"
#include "proc/procfs.h"
#include "proc/sockets.h"
#include "proc/stat.h"

#include <dirent.h>
#include <fcntl.h>
#include <net/if.h>
#include <sys/resource.h>

static bool add_open_fds(pid_t tid, struct buffer *out)
{
    auto_free char *path = proc_path(tid, "fd");
    DIR *entries = opendir(path);

    if (!entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            fact_add_record(out, &(int){(int)strtol(entry->d_name, NULL, 10)}, sizeof(int));
    closedir(entries);
    return true;
}

/* The flags are on the second line, and an epoll set's file goes on for a line a member. */
static bool add_fd_flags(pid_t tid, int fd, struct buffer *out)
{
    auto_free char *path = proc_path(tid, "fdinfo/%d", fd);
    auto_close int info = open(path, O_RDONLY | O_CLOEXEC);
    char text[128] = "";

    return info >= 0 && read(info, text, sizeof text - 1) > 0 &&
           fact_add_record(out, &(int){(int)file_number(text, "flags", 8)}, sizeof(int));
}

static bool add_handle(pid_t tid, int fd, struct buffer *out)
{
    auto_free char *link = descriptor_link(tid, fd);
    int handle = open(link, O_PATH | O_CLOEXEC);

    return handle >= 0 && fact_add_record(out, &handle, sizeof handle);
}

/* Its own time comes from its clock, since /proc counts in ticks. */
static bool add_cpu_time(pid_t pid, struct buffer *out)
{
    struct proc_stat stat;
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) != 0 || !proc_read_stat(pid, &stat))
        return false;

    nanoseconds time = clock_read(clock) + proc_stat_time(&stat, STAT_CHILDREN_USER_TIME) +
                       proc_stat_time(&stat, STAT_CHILDREN_SYSTEM_TIME);
    return fact_add_record(out, &time, sizeof time);
}

static uint64_t read_limit(char **text)
{
    *text += strspn(*text, " ");
    uint64_t limit = **text == 'u' ? NO_LIMIT : strtoull(*text, NULL, 10);
    *text += strcspn(*text, " ");
    return limit;
}

/* prlimit would need the process's own ids. The file has a heading, then a line a resource. */
static bool add_limit(pid_t tid, int resource, struct buffer *out)
{
    enum { NAME_WIDTH = 25 };
    auto_buffer struct buffer limits = {0};
    char *line = proc_read(tid, "limits", &limits) ? buffer_text(&limits) : NULL;

    for (int i = 0; line && i <= resource; i++)
        line = strchr(line + 1, '\n');
    if (!line || strlen(line) <= NAME_WIDTH)
        return false;
    line += NAME_WIDTH + 1;

    struct resource_limit limit = {.soft = read_limit(&line)};
    limit.hard = read_limit(&line);
    return fact_add_record(out, &limit, sizeof limit);
}

static void read_ids(const char *text, uint32_t *real, uint32_t *for_files)
{
    char *rest;

    *real = (uint32_t)strtoul(text, &rest, 10);
    for (int i = 0; i < 3; i++)
        *for_files = (uint32_t)strtoul(rest, &rest, 10);
}

static bool add_identity(pid_t tid, struct buffer *out)
{
    auto_buffer struct buffer status = {0};
    struct identity identity = {0};

    if (!proc_read(tid, "status", &status))
        return false;

    const char *text = buffer_text(&status);
    read_ids(file_field(text, "Uid"), &identity.real_uid, &identity.uid);
    read_ids(file_field(text, "Gid"), &identity.real_gid, &identity.gid);
    identity.capabilities = file_number(text, "CapEff", 16);
    for (char *rest = (char *)file_field(text, "Groups");
         *rest >= '0' && *rest <= '9' && identity.group_count < COUNT_OF(identity.groups);
         rest += *rest == ' ')
        identity.groups[identity.group_count++] = (gid_t)strtoul(rest, &rest, 10);
    return fact_add_record(out, &identity, sizeof identity);
}

static bool add_handshake(const struct thread *thread, int fd, struct buffer *out)
{
    struct handshake handshake;

    return socket_handshake(thread, fd, &handshake) &&
           fact_add_record(out, &handshake, sizeof handshake);
}

static bool add_port_user(pid_t tid, int key, struct buffer *out)
{
    struct port_user user;

    return port_user_find(tid, key >> 16, (uint16_t)key, &user) &&
           fact_add_record(out, &user, sizeof user);
}

static bool add_namespace(pid_t tid, int flag, struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(namespace_kinds); i++) {
        if (namespace_kinds[i].flag != flag)
            continue;
        auto_free char *link = proc_path(tid, "ns/%s", namespace_kinds[i].name);
        return file_read_link(link, out);
    }
    return false;
}

static bool add_interface_name(unsigned index, struct buffer *out)
{
    char name[IF_NAMESIZE];

    if (!if_indextoname(index, name))
        return false;
    buffer_add(out, name);
    return true;
}

static bool add_fd_details(pid_t tid, int fd, struct buffer *out)
{
    struct fd_details details;

    return descriptor_details(tid, fd, &details) && fact_add_record(out, &details, sizeof details);
}

static bool add_netlink_protocol(const struct thread *thread, int fd, struct buffer *out)
{
    int protocol;

    return socket_netlink_protocol(thread, fd, &protocol) &&
           fact_add_record(out, &protocol, sizeof protocol);
}

bool process_fact(const struct thread *thread, enum fact fact, int key, struct buffer *out)
{
    switch (fact) {
    case FACT_OPEN_FDS:
        return add_open_fds(thread->tid, out);
    case FACT_FD_PATH:
        return descriptor_path(thread->tid, key, out);
    case FACT_FD_IS_UNLINKED:
        return descriptor_is_unlinked(thread->tid, key);
    case FACT_FD_DETAILS:
        return add_fd_details(thread->tid, key, out);
    case FACT_NETLINK_PROTOCOL:
        return add_netlink_protocol(thread, key, out);
    case FACT_FD_FLAGS:
        return add_fd_flags(thread->tid, key, out);
    case FACT_FD_HANDSHAKE:
        return add_handshake(thread, key, out);
    case FACT_FD_HANDLE:
        return add_handle(thread->tid, key, out);
    case FACT_COMMAND_LINE:
        return proc_read(thread->tid, "cmdline", out);
    case FACT_EXECUTABLE:
        return proc_read_link(thread->tid, "exe", out);
    case FACT_CPU_TIME:
        return add_cpu_time(thread->pid, out);
    case FACT_LIMIT:
        return add_limit(thread->tid, key, out);
    case FACT_IDENTITY:
        return add_identity(thread->tid, out);
    case FACT_MOUNTS:
        return proc_read(thread->tid, "mountinfo", out);
    case FACT_PORT_USER:
        return add_port_user(thread->tid, key, out);
    case FACT_NAMESPACE:
        return add_namespace(thread->tid, key, out);
    case FACT_BOOT_TIME:
        return fact_add_record(
            out, &(nanoseconds){clock_read(CLOCK_REALTIME) - clock_read(CLOCK_BOOTTIME)},
            sizeof(nanoseconds));
    case FACT_INTERFACE_NAME:
        return add_interface_name((unsigned)key, out);
    case FACT_GENERIC_FAMILY:
        return netlink_family_name((uint16_t)key, out);
    case FACT_CONTROL_LIMIT:
        return file_read("/proc/sys/net/core/optmem_max", out);
    default:
        return false;
    }
}
