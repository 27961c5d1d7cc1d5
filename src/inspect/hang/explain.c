#include "inspect/hang/explain.h"

#include "desc/lookup.h"
#include "event/named_calls.h"
#include "inspect/objects.h"
#include "proc/live_source.h"

#include <inttypes.h>
#include <linux/futex.h>

void surroundings_free(struct surroundings *surroundings)
{
    census_free(&surroundings->census);
    tcp_tables_free(&surroundings->tcp);
}

/* Memory as the snapshot has it, and the facts of a thread that is alive. */
struct snapshot_source {
    struct source source;
    struct snapshot *snapshot;
    struct live_source live;
};

static ssize_t read_memory(struct source *source, enum phase phase UNUSED, remote_addr address,
                           void *bytes, size_t size)
{
    struct snapshot *snapshot = CONTAINER_OF(source, struct snapshot_source, source)->snapshot;

    return (ssize_t)snapshot->read(snapshot, address, bytes, size);
}

static bool find_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                      struct buffer *out)
{
    struct snapshot_source *whole = CONTAINER_OF(source, struct snapshot_source, source);

    return whole->snapshot->live_tid &&
           whole->live.source.fact(&whole->live.source, phase, fact, key, out);
}

static bool is_readable(struct snapshot *snapshot, remote_addr address)
{
    return snapshot_read(snapshot, address, &(char){0}, 1);
}

/* After any stop, four calls go on as restart_syscall. Their arguments stay in the registers, and
 * tell them apart. */
static const char *restarted_call(struct snapshot *snapshot, const uint64_t *arguments)
{
    enum { MAX_POLLED = 1 << 20 };
    int command = (int)arguments[1] & FUTEX_CMD_MASK;

    if (!is_readable(snapshot, arguments[0]))
        return is_readable(snapshot, arguments[2]) ? "clock_nanosleep" : "poll";
    if (arguments[1] >= MAX_POLLED)
        return "nanosleep";
    if ((command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
        is_readable(snapshot, arguments[3]) &&
        ((command == FUTEX_WAIT_BITSET && (uint32_t)arguments[5] == FUTEX_BITSET_MATCH_ANY) ||
         snapshot_word(snapshot, arguments[0], sizeof(uint32_t)) == (uint32_t)arguments[2]))
        return "futex";
    return arguments[1] > 0 ? "poll" : "nanosleep";
}

static struct call find_call(struct snapshot_source *source, const struct snapshot_syscall *syscall)
{
    struct call call = snapshot_call(syscall, &source->source);

    if (!call_is_one_of(&call, "restart_syscall") || source->snapshot->maps.mappings.count == 0)
        return call;

    const struct call_desc *desc =
        abi_syscall_by_name(call.abi, restarted_call(source->snapshot, call.registers));
    if (desc) {
        call.desc = desc;
        call.name = desc->name;
    }
    return call;
}

static bool explain_by_name(const struct inquiry *inquiry)
{
    const char *kernel_function = inquiry->thread->kernel_function ?: "";
    const struct call *call = inquiry->call;
    struct wait *wait = inquiry->wait;

    if (call_is_one_of(call, "nanosleep clock_nanosleep clock_nanosleep_time64")) {
        wait->kind = WAIT_SLEEP;
        wait->has_timeout = true;
    } else if (call_is_one_of(call, "pause sigsuspend rt_sigsuspend")) {
        wait->kind = WAIT_SIGNAL;
    } else if (call_is_one_of(call, "rt_sigtimedwait rt_sigtimedwait_time64")) {
        wait->kind = WAIT_SIGNAL;
        wait->has_timeout = call->registers[2] != 0;
    } else if (strcmp(kernel_function, "wait_for_partner") == 0 ||
               strcmp(kernel_function, "fifo_open") == 0) {
        wait->kind = WAIT_FIFO_OPEN;
    }
    return wait->kind != WAIT_OTHER;
}

static void explain_call(const struct inquiry *inquiry)
{
    static bool (*const explainers[])(const struct inquiry *) = {
        explain_futex,    explain_child_wait, explain_file_lock,
        explain_transfer, explain_poll,       explain_by_name,
    };

    *inquiry->wait = (struct wait){.kind = WAIT_OTHER, .is_open = true};
    for (size_t i = 0; i < COUNT_OF(explainers) && !explainers[i](inquiry); i++)
        continue;
}

static void name_object(struct objects *objects, struct wait *wait)
{
    /* No lock or condition is larger, so a symbol of this size is nothing more. */
    enum { MAX_OBJECT_SIZE = 56 };
    struct object_place place;

    if (!objects_find(objects, wait->address, &place) || !place.symbol)
        return;

    /* Where the object begins is known only for the kinds whose layouts are. */
    bool is_whole = place.offset == 0 || (wait->is_inside_object && place.size <= MAX_OBJECT_SIZE);
    wait->name =
        is_whole ? xstrdup(place.symbol) : xasprintf("%s+%" PRIu64, place.symbol, place.offset);
}

void explain_process(const struct survey *survey, struct surroundings *surroundings,
                     struct surveyed_process *process, struct decode_pool *pool)
{
    struct snapshot *snapshot = process->snapshot;
    struct objects *objects = pool && snapshot ? objects_new(snapshot) : NULL;

    vector_each(each, &process->threads) {
        struct surveyed_thread *thread = *each;
        struct snapshot_source source = {{read_memory, find_fact}, snapshot};
        struct thread ids = {.tid = thread->shot->tid, .pid = process->pid};

        thread->wait.is_open = true;
        if (!thread->shot->syscall.abi)
            continue;
        live_source_init(&source.live, &ids);
        thread->call = find_call(&source, &thread->shot->syscall);
        explain_call(&(struct inquiry){survey, surroundings, thread, snapshot, &thread->call,
                                       &thread->wait, ids.pid, ids.tid, survey->is_live});
        if (pool)
            thread->decoded = decode_call_begin(pool, &thread->call, &source.source);
        if (objects && wait_is_in_memory(thread->wait.kind) && thread->wait.kind != WAIT_JOIN)
            name_object(objects, &thread->wait);
    }
    objects_free(objects);
}
