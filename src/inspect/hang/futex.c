/* Tells which object of the C library a futex belongs to. A stripped static program has no names to
 * go by, so it is the operation, the value and the words around the futex that decide. The names in
 * the stack only fill in what those leave open. */
#include "inspect/hang/explain.h"

#include "base/text.h"
#include "event/named_calls.h"
#include "proc/pids.h"
#include "proc/procfs.h"

#include <linux/futex.h>

enum {
    WORD = sizeof(uint32_t),
    CONTENDED = 2, /* a plain lock that has waiters */
    MAX_LOCK_VALUE = 3,

    /* A thread's descriptor lies within this of its thread pointer, before or after. */
    MAX_DESCRIPTOR_SIZE = 2560,
    FRAMES_IN_LIBRARY = 8,
    MAX_PID = 1 << 22,
    LOCK_PI2 = 13, /* Linux 5.14 */
};

struct futex {
    const struct inquiry *inquiry;
    struct wait *wait;
    remote_addr address;
    int command;
    uint32_t value;
    bool is_private, is_wide;
    enum wait_kind hint;
};

/* By its distance from the futex, in words. */
static uint32_t word_at(const struct futex *futex, int index)
{
    return (uint32_t)snapshot_word(futex->inquiry->snapshot,
                                   futex->address + (uint64_t)(index * WORD), WORD);
}

static bool recognise(const struct futex *futex, enum wait_kind kind, int futex_index)
{
    futex->wait->kind = kind;
    futex->wait->address = futex->address - (uint64_t)futex_index * WORD;
    futex->wait->is_inside_object = false;
    return true;
}

static void take_hint(struct futex *futex)
{
    static const struct {
        const char *part;
        enum wait_kind kind;
        enum lock_mode mode;
    } functions[] = {
        {"pthread_cond_", WAIT_CONDITION},
        {"pthread_mutex_", WAIT_MUTEX},
        {"rdlock", WAIT_RWLOCK, LOCK_MODE_SHARED},
        {"wrlock", WAIT_RWLOCK, LOCK_MODE_EXCLUSIVE},
        {"pthread_join", WAIT_JOIN},
        {"join_np", WAIT_JOIN},
        {"pthread_barrier_", WAIT_BARRIER},
        {"pthread_once", WAIT_ONCE},
        {"sem_wait", WAIT_SEMAPHORE},
        {"sem_timedwait", WAIT_SEMAPHORE},
        {"sem_clockwait", WAIT_SEMAPHORE},
    };
    const struct stack *stack = futex->inquiry->thread->stack;

    for (size_t i = 0; stack && i < MIN(stack->count, FRAMES_IN_LIBRARY); i++) {
        const char *name = stack->frames[i].function ?: "";
        for (size_t j = 0; j < COUNT_OF(functions); j++) {
            if (!strstr(name, functions[j].part) ||
                (name[0] != '_' && !strstr(name, "pthread_") && !starts_with(name, "sem_")))
                continue;
            futex->hint = functions[j].kind;
            futex->wait->mode = functions[j].mode;
            return;
        }
    }
}

/* Owners. */

static void add_thread(struct wait *wait, const struct surveyed_thread *thread)
{
    struct party party = {.pid = thread->process->pid, .tid = thread->shot->tid, .fd = -1};

    memcpy(party.name, thread->shot->name, sizeof party.name);
    vector_push(&wait->parties, party);
    wait->is_open = false;
}

static const struct surveyed_thread *sibling_with_id(const struct futex *futex, uint32_t inner_tid)
{
    vector_each(thread, &futex->inquiry->thread->process->threads)
        if ((uint32_t)(*thread)->inner_tid == inner_tid)
            return *thread;
    return NULL;
}

static bool add_foreign_owner(const struct futex *futex, pid_t inner_tid)
{
    pid_t tid = pid_as_ours(futex->inquiry->tid, ID_OF_TASK, inner_tid);
    struct proc_status status;

    if (tid == 0 || !proc_read_status(tid, &status) || status.state == 'Z')
        return false;

    struct party party = party_of_process(tid);
    party.pid = status.pid;
    party.tid = tid;
    vector_push(&futex->wait->parties, party);
    futex->wait->is_open = false;
    return true;
}

/* A lock stores its owner's id in the owner's own pid namespace. */
static void find_owner(const struct futex *futex, uint32_t inner_tid)
{
    const struct surveyed_thread *sibling = sibling_with_id(futex, inner_tid);

    if (sibling)
        add_thread(futex->wait, sibling);
    else if (inner_tid == 0 ||
             (futex->wait->is_open &&
              (!futex->inquiry->is_live || add_foreign_owner(futex, (pid_t)inner_tid))))
        return;
    else
        futex->wait->lost_owner = (pid_t)inner_tid;
}

/* A thread that was not stopped shows no thread pointer. Unless it is the first, its descriptor is
 * at the top of its stack. */
static bool is_in_descriptor(const struct surveyed_thread *thread, remote_addr address)
{
    const struct snapshot *snapshot = thread->process->snapshot;
    remote_addr pointer = thread->shot->thread_pointer,
                stack = frame_stack_pointer(&thread->shot->frame);

    if (pointer != 0)
        return MAX(pointer, address) - MIN(pointer, address) < MAX_DESCRIPTOR_SIZE;

    const struct mapping *mapping = maps_find(&snapshot->maps, stack);
    return mapping && address > stack && address < mapping->end &&
           mapping->end - address < 2 * MAX_DESCRIPTOR_SIZE;
}

/* Objects. Each function returns whether the futex is of its kind. */

static bool is_join_of(const struct futex *futex, const struct surveyed_thread *other, uint32_t id)
{
    if ((uint32_t)other->inner_tid != id)
        return futex->hint == WAIT_JOIN && is_in_descriptor(other, futex->address);

    /* In a pid namespace, an id can be as small as the values of locks. */
    return futex->hint == WAIT_JOIN || is_in_descriptor(other, futex->address) ||
           (futex->value > MAX_LOCK_VALUE && other->shot->thread_pointer == 0);
}

/* glibc waits on the thread's id, and musl on a state two words after it. */
static bool is_join(const struct futex *futex)
{
    const struct surveyed_thread *self = futex->inquiry->thread;
    uint32_t id = futex->is_private ? 0 : futex->value;

    if (futex->command == FUTEX_WAIT && futex->value == CONTENDED && futex->is_private)
        id = word_at(futex, -2);
    if (id == 0 && futex->hint != WAIT_JOIN)
        return false;
    vector_each(other, &self->process->threads)
        if (*other != self && is_join_of(futex, *other, id)) {
            add_thread(futex->wait, *other);
            return recognise(futex, WAIT_JOIN, 0);
        }
    return false;
}

/* type, lock, waiters. The lock of a plain mutex holds EBUSY, and that of any other its owner. */
static bool is_musl_mutex(const struct futex *futex)
{
    enum { KIND_BITS = 0xf, SHARED = 0x80, BUSY = 16 };
    uint32_t type = word_at(futex, -1), owner = futex->value & FUTEX_TID_MASK;

    if (futex->command != FUTEX_WAIT || !(futex->value & FUTEX_WAITERS) ||
        owner == FUTEX_TID_MASK || (type & ~(uint32_t)(KIND_BITS | SHARED)) ||
        word_at(futex, 1) == 0 || (!(type & KIND_BITS) && owner != BUSY))
        return false;
    if (type & KIND_BITS)
        find_owner(futex, owner);
    return recognise(futex, WAIT_MUTEX, 1);
}

/* lock, count, owner, then users and kind; a 32-bit ABI has those two the other way round. A robust
 * or priority-inheriting mutex has its owner in the lock itself. */
static bool is_glibc_mutex(const struct futex *futex)
{
    enum {
        RECURSIVE = 1,
        TYPE_BITS = 3,
        ROBUST = 0x10,
        INHERITS = 0x20,
        PROTECTS = 0x40,
        KIND_BITS = 0x3f3
    };
    uint32_t count = word_at(futex, 1), owner = word_at(futex, 2);
    uint32_t users = word_at(futex, futex->is_wide ? 3 : 4),
             kind = word_at(futex, futex->is_wide ? 4 : 3);

    if ((kind & ~(uint32_t)KIND_BITS) || users == 0 || owner == 0 || owner > MAX_PID)
        return false;
    if (kind & (ROBUST | INHERITS)) {
        if ((word_at(futex, 0) & FUTEX_TID_MASK) != owner)
            return false;
    } else if (!(kind & PROTECTS) &&
               (futex->value != CONTENDED || (count != 0) != ((kind & TYPE_BITS) == RECURSIVE) ||
                (futex->command == FUTEX_WAIT_BITSET) != futex->wait->has_timeout)) {
        return false;
    }
    find_owner(futex, owner);
    return recognise(futex, WAIT_MUTEX, 0);
}

static bool is_priority_lock(const struct futex *futex)
{
    if (futex->command != FUTEX_LOCK_PI && futex->command != LOCK_PI2)
        return false;

    /* glibc's is at the start of the mutex, and musl's follows a type that says so. */
    enum { MUSL_INHERITS = 8 };
    uint32_t owner = word_at(futex, 0) & FUTEX_TID_MASK;
    find_owner(futex, owner);
    return recognise(futex, WAIT_MUTEX,
                     word_at(futex, 2) != owner && (word_at(futex, -1) & MUSL_INHERITS));
}

/* readers, writers, a futex for the phase, a futex for writers, two words of 0, and then the
 * writer. Readers are counted, but not named. */
static bool is_glibc_rwlock(const struct futex *futex)
{
    enum { WRITE_PHASE = 1, WRITE_LOCKED = 2, READERS_WAITING = 4, READER_SHIFT = 3, USED = 2 };
    enum { READERS = 0, PHASE = 2, WRITERS = 3, PADDING = 4 };
    int at = futex->value > (USED | 1) ? READERS : word_at(futex, 1) != 0 ? PHASE : WRITERS;
    uint32_t state = word_at(futex, READERS - at);

    if (futex->command != FUTEX_WAIT_BITSET ||
        !(futex->value & (at == READERS ? READERS_WAITING : USED)) || !(state & WRITE_LOCKED) ||
        (word_at(futex, WRITERS - at) | USED) != (USED | 1) ||
        word_at(futex, PHASE - at) > (USED | 1) ||
        (word_at(futex, PHASE - at) & 1) != (state & WRITE_PHASE) ||
        word_at(futex, PADDING - at) != 0 || word_at(futex, PADDING + 1 - at) != 0)
        return false;

    bool writes = at == WRITERS || (at == PHASE && !(futex->value & WRITE_PHASE));
    futex->wait->mode = writes ? LOCK_MODE_EXCLUSIVE : LOCK_MODE_SHARED;
    if (state & WRITE_PHASE)
        find_owner(futex, word_at(futex, (futex->is_wide ? 6 : 7) - at));
    else
        futex->wait->readers = state >> READER_SHIFT;
    return recognise(futex, WAIT_RWLOCK, at);
}

/* glibc's lock of a FILE: lock, count, and the owner's descriptor. */
static bool is_stdio_lock(const struct futex *futex)
{
    remote_addr owner = snapshot_word(futex->inquiry->snapshot, futex->address + 2 * (uint64_t)WORD,
                                      futex->inquiry->call->abi->word_size);

    if (futex->command != FUTEX_WAIT || futex->value != CONTENDED || !futex->is_private ||
        word_at(futex, 1) == 0)
        return false;
    vector_each(thread, &futex->inquiry->thread->process->threads)
        if (is_in_descriptor(*thread, owner)) {
            add_thread(futex->wait, *thread);
            return recognise(futex, WAIT_STDIO_LOCK, 0);
        }
    return false;
}

/* Other runtimes use this command too, but name no clock when they have no timeout. */
static bool waits_as_glibc_does(const struct futex *futex)
{
    return futex->command == FUTEX_WAIT_BITSET &&
           (futex->hint != WAIT_FUTEX || futex->wait->has_timeout ||
            (futex->inquiry->call->registers[1] & FUTEX_CLOCK_REALTIME));
}

/* A condition begins with two 64-bit counts: twice the waits so far, and where the older group of
 * waiters starts among them. */
static bool has_wait_counts(const struct futex *futex, int futex_index, uint32_t waiters,
                            unsigned scale)
{
    struct snapshot *snapshot = futex->inquiry->snapshot;
    remote_addr object = futex->address - (uint64_t)futex_index * WORD;
    uint64_t waits = snapshot_word(snapshot, object, sizeof waits) / 2;
    uint64_t start = snapshot_word(snapshot, object + sizeof waits, sizeof start) / scale;

    return waits >= waiters && start < waits && waits - start <= UINT32_MAX;
}

/* It ends with a count of waiters and a futex for each of the two groups. Until glibc 2.41, and the
 * releases that took its fix, each group also had a count of references. */
static bool is_glibc_condition(const struct futex *futex)
{
    enum { SHARED = 1, WAITER_SHIFT = 3, REFERENCES = -6, OLD_FUTEX = 10, NEW_FUTEX = 8 };
    int group =
        futex->is_wide ? (int)(futex->address / WORD % 2) : word_at(futex, -1) >> WAITER_SHIFT == 0;
    uint32_t state = word_at(futex, -1 - group), waiters = state >> WAITER_SHIFT;
    uint32_t references = word_at(futex, REFERENCES) / 2;

    if (!waits_as_glibc_does(futex) || waiters == 0 || waiters > MAX_PID ||
        (state & SHARED) == futex->is_private)
        return false;
    if (futex->value == 0 && references > 0 && references <= waiters &&
        has_wait_counts(futex, OLD_FUTEX + group, waiters, 2))
        return recognise(futex, WAIT_CONDITION, OLD_FUTEX + group);
    return has_wait_counts(futex, NEW_FUTEX + group, waiters, 1) &&
           recognise(futex, WAIT_CONDITION, NEW_FUTEX + group);
}

/* With 64-bit atomics: value, waiters, sharing. Without: value and a flag, sharing, 0, waiters. */
static bool is_glibc_semaphore(const struct futex *futex)
{
    uint32_t waiters = word_at(futex, futex->is_wide ? 1 : 3),
             sharing = word_at(futex, futex->is_wide ? 2 : 1);

    return waits_as_glibc_does(futex) && futex->value == !futex->is_wide && waiters > 0 &&
           waiters <= MAX_PID && sharing == (futex->is_private ? 0 : FUTEX_PRIVATE_FLAG) &&
           recognise(futex, WAIT_SEMAPHORE, 0);
}

static bool is_in_private_memory(const struct futex *futex)
{
    const struct mapping *mapping = maps_find(&futex->inquiry->snapshot->maps, futex->address);

    /* A core does not say which of its mappings were shared. */
    return futex->is_private || (futex->inquiry->is_live && mapping && !mapping->shared);
}

/* musl's waiters sleep on nodes in their own stacks, which say nothing of the object. */
static bool is_waiters_own(const struct futex *futex)
{
    const struct maps *maps = &futex->inquiry->snapshot->maps;

    return (futex->wait->kind == WAIT_CONDITION || futex->wait->kind == WAIT_BARRIER) &&
           futex->wait->is_inside_object &&
           maps_find(maps, futex->address) ==
               maps_find(maps, frame_stack_pointer(&futex->inquiry->thread->shot->frame));
}

bool explain_futex(const struct inquiry *inquiry)
{
    static bool (*const tests[])(const struct futex *) = {
        is_priority_lock, is_join,       is_glibc_mutex,     is_musl_mutex,
        is_glibc_rwlock,  is_stdio_lock, is_glibc_condition, is_glibc_semaphore,
    };
    const uint64_t *arguments = inquiry->call->registers;
    struct wait *wait = inquiry->wait;
    struct futex futex = {.inquiry = inquiry,
                          .wait = wait,
                          .address = arguments[0],
                          .command = (int)arguments[1] & FUTEX_CMD_MASK,
                          .value = (uint32_t)arguments[2],
                          .is_private = arguments[1] & FUTEX_PRIVATE_FLAG,
                          .is_wide = inquiry->call->abi->word_size > WORD,
                          .hint = WAIT_FUTEX};

    if (!call_is_one_of(inquiry->call, "futex futex_time64") || futex.command == FUTEX_WAKE)
        return false;
    take_hint(&futex);
    wait->kind = futex.hint == WAIT_JOIN ? WAIT_FUTEX : futex.hint;
    wait->address = futex.address;
    wait->is_inside_object = wait->kind != WAIT_FUTEX;
    wait->has_timeout = arguments[3] != 0;
    wait->is_open = !is_in_private_memory(&futex);
    for (size_t i = 0; i < COUNT_OF(tests) && !tests[i](&futex); i++)
        continue;
    if (is_waiters_own(&futex))
        wait->address = 0;
    return true;
}
