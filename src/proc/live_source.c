#include "proc/live_source.h"

#include "proc/memory.h"
#include "proc/pids.h"
#include "proc/process_facts.h"
#include "proc/procfs.h"

/* Another thread can rename this one through /proc, which no stop announces. */
#define COMM_LIFETIME (10 * MILLISECOND)

static struct live_source *live_of(struct source *source)
{
    return CONTAINER_OF(source, struct live_source, source);
}

static ssize_t read_memory(struct source *source, enum phase phase UNUSED, remote_addr address,
                           void *bytes, size_t size)
{
    return (ssize_t)memory_read_some(live_of(source)->thread->tid, address, bytes, size);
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

static bool add_our_id(struct live_source *live, enum id_kind kind, pid_t id, struct buffer *out)
{
    if (live->namespace == NAMESPACE_UNKNOWN)
        live->namespace =
            pid_namespace_is_ours(live->thread->tid) ? NAMESPACE_OURS : NAMESPACE_OTHER;
    if (live->namespace == NAMESPACE_OTHER)
        id = pid_from_thread(live->thread->tid, kind, id);
    return id != 0 && fact_add_record(out, &id, sizeof id);
}

static bool find_fact(struct source *source, enum phase phase UNUSED, enum fact fact, int64_t key,
                      struct buffer *out)
{
    struct live_source *live = live_of(source);
    pid_t other = (pid_t)(key >> 32);
    const struct thread *owner =
        other > 0 ? &(struct thread){.tid = other, .pid = other} : live->thread;
    int number = (int)key;
    struct socket_details socket;

    switch (fact) {
    case FACT_FD_SOCKET:
    case FACT_FD_ADDRESSES:
        return socket_details(owner, number, fact == FACT_FD_SOCKET ? &live->peers : NULL,
                              &socket) &&
               fact_add_record(out, &socket, sizeof socket);
    case FACT_TASK_ID:
        return add_our_id(live, ID_OF_TASK, number, out);
    case FACT_GROUP_ID:
        return add_our_id(live, ID_OF_GROUP, number, out);
    case FACT_SESSION_ID:
        return add_our_id(live, ID_OF_SESSION, number, out);
    case FACT_FLOAT_ARGUMENTS:
    case FACT_FLOAT_RESULT:
    case FACT_ERRNO:
        return live->library_fact && live->library_fact(live, fact, out);
    case FACT_COMM:
        return number == 0 ? add_comm(live, out) : proc_read_comm(number, out);
    default:
        return process_fact(owner, fact, number, out);
    }
}

void live_source_init(struct live_source *live, const struct thread *thread)
{
    *live = (struct live_source){.source = {read_memory, find_fact}, .thread = thread};
}

void live_source_forget_comm(struct live_source *live)
{
    live->comm_expires = MIN(live->comm_expires, 1);
}
