#include "proc/procfs.h"

#include "proc/pids.h"

#include <errno.h>
#include <linux/kcmp.h>
#include <sys/syscall.h>

char *proc_path(pid_t tid, const char *format, ...)
{
    struct buffer path = {0};
    va_list args;

    buffer_add(&path, "/proc/");
    buffer_add_signed(&path, pid_to_listed(tid));
    buffer_add_char(&path, '/');
    va_start(args, format);
    buffer_add_vformat(&path, format, args);
    va_end(args);
    return buffer_text(&path);
}

bool proc_read(pid_t tid, const char *name, struct buffer *out)
{
    auto_free char *path = proc_path(tid, "%s", name);

    return file_read(path, out);
}

bool proc_read_link(pid_t tid, const char *name, struct buffer *out)
{
    auto_free char *path = proc_path(tid, "%s", name);

    return file_read_link(path, out);
}

bool proc_read_comm(pid_t tid, struct buffer *out)
{
    size_t start = out->length;

    if (!proc_read(tid, "comm", out) || out->length == start)
        return false;
    out->length--; /* the newline */
    return true;
}

static pid_t status_id(const char *status, const char *key)
{
    return pid_from_listed((pid_t)file_number(status, key, 10));
}

static bool has_shadow_stack(const char *status)
{
    const char *features = file_field(status, "x86_Thread_features");

    return memmem(features, strcspn(features, "\n"), "shstk", strlen("shstk"));
}

bool proc_read_status(pid_t tid, struct proc_status *status)
{
    auto_buffer struct buffer contents = {0};
    char *after_uid;

    if (!proc_read(tid, "status", &contents))
        return false;

    const char *text = buffer_text(&contents);
    *status = (struct proc_status){
        .state = *file_field(text, "State"),
        .pid = status_id(text, "Tgid"),
        .parent = status_id(text, "PPid"),
        .tracer = status_id(text, "TracerPid"),
        .uid = (uid_t)strtoul(file_field(text, "Uid"), &after_uid, 10),
        .gid = (gid_t)file_number(text, "Gid", 10),
        .has_shadow_stack = has_shadow_stack(text),
        .pending = file_number(text, "SigPnd", 16) | file_number(text, "ShdPnd", 16),
        .blocked = file_number(text, "SigBlk", 16),
        .ignored = file_number(text, "SigIgn", 16),
        .caught = file_number(text, "SigCgt", 16),
        .seccomp_filters = (unsigned)file_number(text, "Seccomp_filters", 10),
        .counts_filters = *file_field(text, "Seccomp_filters") != '\0',
        .sleeps = file_number(text, "voluntary_ctxt_switches", 10),
        .preemptions = file_number(text, "nonvoluntary_ctxt_switches", 10),
        .peak_memory = file_number(text, "VmHWM", 10) << 10,
    };
    status->effective_uid = (uid_t)strtoul(after_uid, NULL, 10);
    if (status->seccomp_filters == 0 && file_number(text, "Seccomp", 10) != 0)
        status->seccomp_filters = 1;
    return true;
}

bool proc_is_alive(pid_t tid)
{
    struct proc_status status;

    return proc_read_status(tid, &status) && !proc_has_exited(&status);
}

bool proc_is_hidden(pid_t tid)
{
    struct proc_status status;

    return !proc_read_status(tid, &status) && (kill(tid, 0) == 0 || errno == EPERM);
}

bool proc_would_dump_core(pid_t tid, int signal)
{
    const uint64_t dumping = signal_bit(SIGQUIT) | signal_bit(SIGILL) | signal_bit(SIGTRAP) |
                             signal_bit(SIGABRT) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                             signal_bit(SIGSEGV) | signal_bit(SIGXCPU) | signal_bit(SIGXFSZ) |
                             signal_bit(SIGSYS);
    struct proc_status status;

    return (dumping & signal_bit(signal)) && proc_read_status(tid, &status) &&
           !((status.caught | status.ignored) & signal_bit(signal));
}

static pid_list list_tasks(const char *directory)
{
    pid_list tasks = file_numbered_entries(directory);
    size_t kept = 0;

    vector_each(listed, &tasks)
        if ((tasks.items[kept] = pid_from_listed(*listed)) != 0)
            kept++;
    tasks.count = kept;
    return tasks;
}

pid_list proc_processes(void)
{
    return list_tasks("/proc");
}

pid_list proc_threads(pid_t pid)
{
    auto_free char *path = proc_path(pid, "task");

    return list_tasks(path);
}

pid_t proc_live_thread(pid_t pid)
{
    pid_list threads = proc_threads(pid);
    pid_t found = 0;

    vector_each(tid, &threads)
        if (!found && proc_is_alive(*tid))
            found = *tid;
    vector_free(&threads);
    return found;
}

/* Not every kernel has /proc/PID/task/TID/children. */
pid_list proc_children(pid_t pid)
{
    pid_list all = proc_processes(), children = {0};
    struct proc_status status;

    vector_each(other, &all)
        if (proc_read_status(*other, &status) && status.parent == pid && status.state != 'Z')
            vector_push(&children, *other);
    vector_free(&all);
    return children;
}

static bool reads_the_same(pid_t tid, pid_t other, const char *name)
{
    auto_buffer struct buffer one = {0}, another = {0};

    return proc_read(tid, name, &one) && proc_read(other, name, &another) && one.length > 0 &&
           one.length == another.length && memcmp(one.bytes, another.bytes, one.length) == 0;
}

/* A forked child starts with fewer pages than its parent has. */
bool proc_shares_memory(pid_t tid, pid_t other)
{
    long order = syscall(SYS_kcmp, tid, other, KCMP_VM, 0L, 0L);

    return order >= 0 ? order == 0
                      : reads_the_same(tid, other, "auxv") && reads_the_same(tid, other, "statm");
}

/* Each line names the process that took the lock. */
static const char *locks_of(pid_t tid, int fd, struct buffer *info)
{
    auto_free char *name = xasprintf("fdinfo/%d", fd);

    proc_read(tid, name, info);
    return file_field(buffer_text(info), "lock");
}

bool proc_shares_file(pid_t tid, int fd, pid_t other, int other_fd)
{
    long order = syscall(SYS_kcmp, tid, other, KCMP_FILE, (long)fd, (long)other_fd);
    auto_buffer struct buffer one = {0}, another = {0};

    if (order >= 0)
        return order == 0;

    const char *locks = locks_of(tid, fd, &one);
    return *locks && strcmp(locks, locks_of(other, other_fd, &another)) == 0;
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

/* The lines of a cgroup file for the first version's network controllers. */
static char *network_groups(pid_t pid)
{
    auto_buffer struct buffer all = {0};
    struct buffer groups = {0};

    proc_read(pid, "cgroup", &all);
    for (char *rest = buffer_text(&all), *line; (line = strsep(&rest, "\n"));)
        if (strstr(line, "net_cls") || strstr(line, "net_prio"))
            buffer_add(&groups, line);
    return buffer_text(&groups);
}

/* A borrowed socket takes the borrower's traffic class and priority. */
static bool may_borrow_from(pid_t pid)
{
    static char *ours;

    ours = ours ?: network_groups(getpid());
    auto_free char *theirs = *ours ? network_groups(pid) : NULL;
    return !theirs || strcmp(ours, theirs) == 0;
}

int proc_borrow_fd(pid_t pid, int fd)
{
    auto_close int process = may_borrow_from(pid) ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;

    return process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, fd, 0);
}
