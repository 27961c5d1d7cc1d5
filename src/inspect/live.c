#include "inspect/live.h"

#include "base/map.h"
#include "proc/activity.h"
#include "proc/memory.h"
#include "proc/pages.h"
#include "proc/pids.h"
#include "proc/procfs.h"

#include <errno.h>
#include <sys/ptrace.h>

struct live_snapshot {
    struct snapshot snapshot;
    struct map kept;     /* pages, by their numbers */
    struct pages *pages; /* NULL until it is needed */
};

static struct live_snapshot *live_of(struct snapshot *snapshot)
{
    return CONTAINER_OF(snapshot, struct live_snapshot, snapshot);
}

static size_t read_present(pid_t tid, remote_addr address, char *bytes, size_t size)
{
    size_t count = memory_read_some(tid, address, bytes, size);

    if (count == size)
        return count;
    auto_close int memory = memory_open(tid);
    return count + memory_peek(memory, address + count, bytes + count, size - count);
}

static size_t read_memory(struct snapshot *snapshot, remote_addr address, void *bytes, size_t size)
{
    const struct map *kept = &live_of(snapshot)->kept;
    size_t done = 0;

    if (kept->count == 0)
        return read_present(snapshot->live_tid, address, bytes, size);
    while (done < size) {
        size_t skip = (address + done) % MIN_PAGE_SIZE,
               part = MIN(MIN_PAGE_SIZE - skip, size - done);
        const char *page = map_get(kept, (address + done) / MIN_PAGE_SIZE);
        if (page)
            memcpy((char *)bytes + done, page + skip, part);
        else if (read_present(snapshot->live_tid, address + done, (char *)bytes + done, part) <
                 part)
            break;
        done += part;
    }
    return done;
}

void live_snapshot_keep(struct snapshot *snapshot, remote_addr address, size_t size)
{
    struct map *kept = &live_of(snapshot)->kept;

    for (uint64_t number = address / MIN_PAGE_SIZE; number <= (address + size - 1) / MIN_PAGE_SIZE;
         number++) {
        if (map_get(kept, number))
            continue;
        char *page = xreallocarray(NULL, MIN_PAGE_SIZE, 1);
        if (memory_read(snapshot->live_tid, number * MIN_PAGE_SIZE, page, MIN_PAGE_SIZE))
            map_put(kept, number, page);
        else
            free(page);
    }
}

static struct extent find_data(struct snapshot *snapshot, const struct mapping *mapping,
                               remote_addr from)
{
    struct live_snapshot *live = live_of(snapshot);

    live->pages = live->pages ?: pages_open(snapshot->live_tid);
    return live->pages ? pages_next(live->pages, mapping, from)
                       : (struct extent){from, mapping->end};
}

static int open_file(struct snapshot *snapshot, const struct mapping *mapping)
{
    return mapping_open(snapshot->live_tid, mapping);
}

static void close_snapshot(struct snapshot *snapshot)
{
    struct live_snapshot *live = live_of(snapshot);

    map_each(char, page, &live->kept)
        free(page);
    map_free(&live->kept);
    pages_close(live->pages);
    maps_free(&snapshot->maps);
    vector_free(&snapshot->threads);
    free(live);
}

/* A thread that has its result is past the call, though it has not yet left the kernel. */
static void read_stopped_syscall(struct snapshot_thread *thread)
{
    struct registers registers;

    if (!registers_read_interrupted(thread->tid, &registers))
        return;

    int error = -(int)registers_result(&registers);
    if (!is_restart_error(error) && error != EINTR && error != ENOSYS)
        return;
    thread->syscall.abi = thread->frame.abi;
    thread->syscall.number = (uint64_t)registers_syscall_number(&registers);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        thread->syscall.arguments[i] = registers_syscall_argument(&registers, thread->frame.abi, i);
}

static bool read_stopped(struct snapshot_thread *thread)
{
    siginfo_t stop;

    if (!registers_read(thread->tid, &thread->registers) ||
        !arch_read_frame(thread->tid, &thread->frame))
        return false;
    thread->has_registers = true;
    thread->thread_pointer =
        arch_thread_pointer(thread->frame.abi, thread->tid, &thread->registers);
    read_stopped_syscall(thread);

    /* The stops that ptrace itself makes have more than a signal's number in their codes. */
    if (ptrace(PTRACE_GETSIGINFO, thread->tid, NULL, &stop) != 0)
        return true;
    if (stop.si_code <= SI_KERNEL)
        thread->signal = stop.si_signo;
    else if (stop.si_code >> 8 == PTRACE_EVENT_STOP && stop.si_signo != SIGTRAP)
        thread->stop_signal = stop.si_signo;
    return true;
}

static void read_sleeping(struct snapshot_thread *thread, const struct abi *abi)
{
    struct frame_registers *registers = &thread->frame.registers;
    struct proc_syscall entry;

    thread->frame = (struct innermost_frame){.abi = abi};
    if (!proc_read_syscall(thread->tid, &entry))
        return;
    thread->frame = frame_at(abi, entry.pc, entry.stack_pointer);
    if (entry.number < 0)
        return;
    thread->syscall = (struct snapshot_syscall){abi, (uint64_t)entry.number};
    memcpy(thread->syscall.arguments, entry.arguments, sizeof entry.arguments);
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
        unsigned number = arch_syscall_argument_register(abi, i);
        registers->values[number] = extend(entry.arguments[i], abi->word_size, false);
        set_known(registers, number, true);
    }
}

static void add_thread(struct snapshot *snapshot, pid_t tid, bool is_in_our_namespace)
{
    struct snapshot_thread thread = {.tid = tid,
                                     .inner_tid = is_in_our_namespace ? tid : pid_innermost(tid)};
    auto_buffer struct buffer name = {0};

    if (!proc_read_comm(tid, &name))
        return;
    snprintf(thread.name, sizeof thread.name, "%s", buffer_text(&name));
    if (!read_stopped(&thread))
        read_sleeping(&thread, snapshot->abi);
    vector_push(&snapshot->threads, thread);
}

static size_t read_nothing(struct snapshot *snapshot UNUSED, remote_addr address UNUSED,
                           void *bytes UNUSED, size_t size UNUSED)
{
    return 0;
}

static struct snapshot *take_snapshot(pid_t pid, pid_t live_tid, bool with_memory)
{
    const struct abi *abi = live_tid ? proc_abi(live_tid) : NULL;

    if (!abi || (with_memory && memory_is_forbidden(live_tid)))
        return NULL;

    struct live_snapshot *live = NEW(struct live_snapshot);
    live->snapshot = (struct snapshot){.pid = pid,
                                       .live_tid = live_tid,
                                       .abi = abi,

                                       .read = with_memory ? read_memory : read_nothing,
                                       .find_data = find_data,
                                       .open_file = open_file,
                                       .close = close_snapshot};
    if (with_memory)
        live->snapshot.maps = maps_read(live_tid);

    pid_list threads = proc_threads(pid);
    bool is_in_our_namespace = pid_namespace_is_ours(live_tid);
    vector_each(tid, &threads)
        if (*tid != pid || live_tid == pid)
            add_thread(&live->snapshot, *tid, is_in_our_namespace);
    vector_free(&threads);
    return &live->snapshot;
}

struct snapshot *live_snapshot(pid_t pid)
{
    return take_snapshot(pid, proc_live_thread(pid), true);
}

struct snapshot *live_snapshot_through(pid_t pid, pid_t tid)
{
    return take_snapshot(pid, tid, true);
}

struct snapshot *live_snapshot_of_threads(pid_t pid)
{
    return take_snapshot(pid, proc_live_thread(pid), false);
}
