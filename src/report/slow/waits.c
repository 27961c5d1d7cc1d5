/* A thread that reads or polls is held up if what it waits for is owed to it: the reply on a
 * connection that it made and last wrote to, the output of its child, or the contents of a file. */
#include "report/slow/waits.h"

#include "report/wording.h"
#include "report/wording_socket.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum wait_kind {
    WAIT_OTHER,
    WAIT_FOR_EVENTS,
    WAIT_FOR_WORK,
    WAIT_ACCEPT,
    WAIT_CONNECT,
    WAIT_READ,
    WAIT_WRITE,
    WAIT_POLL,
    WAIT_SLEEP,
    WAIT_FUTEX,
    WAIT_PID,
    WAIT_ID,
    WAIT_INCIDENTAL,
    WAIT_ON_FILE,
};

static const struct named_calls wait_kinds[] = {
    {"epoll_wait epoll_pwait epoll_pwait2", WAIT_FOR_EVENTS},
    {"io_getevents io_pgetevents io_pgetevents_time64 io_uring_enter pause sigsuspend "
     "rt_sigsuspend rt_sigtimedwait rt_sigtimedwait_time64 msgrcv mq_timedreceive "
     "mq_timedreceive_time64 futex_waitv futex_wait restart_syscall exit exit_group",
     WAIT_FOR_WORK},
    {"accept accept4", WAIT_ACCEPT},
    {"connect", WAIT_CONNECT},
    {"read readv recv recvfrom recvmsg recvmmsg recvmmsg_time64 splice tee", WAIT_READ},
    {"write", WAIT_WRITE},
    {"poll ppoll ppoll_time64 select _newselect pselect6 pselect6_time64", WAIT_POLL},
    {"nanosleep clock_nanosleep clock_nanosleep_time64", WAIT_SLEEP},
    {"futex futex_time64", WAIT_FUTEX},
    {"wait4 waitpid", WAIT_PID},
    {"waitid", WAIT_ID},
    {"brk mmap mmap2 munmap mremap madvise mprotect sigreturn rt_sigreturn clock_gettime "
     "clock_gettime64",
     WAIT_INCIDENTAL},
    {"flock fcntl fcntl64 fsync fdatasync sync syncfs", WAIT_ON_FILE},
    {0},
};

/* A poll of more is an event loop, which is free for other work. */
enum { MAX_POLLED = 4 };

/* Listeners are opened early. */
enum { LISTENER_FDS = 64, FIRST_EPHEMERAL_PORT = 32768, LOCK_FRAMES = 6 };

struct file_note {
    enum { SIDE_UNKNOWN, SIDE_CLIENT, SIDE_SERVER } side;
    bool was_asked; /* something has been sent since the last was received */
};

void waits_init(struct waits *waits, struct observer *observer, bool sees_all)
{
    waits->observer = observer;
    waits->sees_all = sees_all;
    waits->pool.options.array_limit = MAX_POLLED + 1;
    call_index_fill(&waits->kinds, wait_kinds);
}

void waits_free(struct waits *waits)
{
    decode_pool_free(&waits->pool);
}

static struct file_note *note_on(const struct waits *waits, struct open_file *file)
{
    void **note = &NOTE(waits->observer, file);

    return *note ?: (*note = NEW(struct file_note));
}

void waits_forget_file(struct waits *waits, struct open_file *file)
{
    free(NOTE(waits->observer, file));
}

static bool is_socket(const struct open_file *file)
{
    return file && file->kind == FILE_SOCKET;
}

bool waits_observe(struct waits *waits, const struct model_call *call,
                   struct expectations *expectations)
{
    enum wait_kind kind = call_index_get(&waits->kinds, call->call);

    expectations->has_event_loop |= kind == WAIT_FOR_EVENTS;
    if (kind == WAIT_ACCEPT && call->opened) {
        note_on(waits, call->opened)->side = SIDE_SERVER;
        return true;
    }
    if (kind == WAIT_CONNECT && is_socket(call->files[0])) {
        *note_on(waits, call->files[0]) = (struct file_note){SIDE_CLIENT, true};
        expectations->has_asked = true;
    }
    if (call->bytes == 0)
        return false;
    if (is_socket(call->written_to)) {
        struct file_note *note = note_on(waits, call->written_to);
        note->was_asked = true;
        expectations->has_asked |= note->side != SIDE_SERVER;
    }
    if (is_socket(call->read_from))
        note_on(waits, call->read_from)->was_asked = false;
    return call->read_from && call->read_from->kind != FILE_NAMED;
}

/* Of a connection that is older than the trace. */
static bool seems_client(const struct model_thread *thread, const struct socket_details *socket)
{
    if (socket->local.storage.ss_family == AF_UNIX)
        return socket->peer.length > sizeof(sa_family_t);
    for (int fd = 0; fd < LISTENER_FDS; fd++) {
        const struct descriptor *other = descriptor_find(thread->descriptors, fd);
        const struct socket_details *listener = other ? other->file->socket : NULL;
        if (listener && listener->is_listening &&
            socket_address_port(&listener->local) == socket_address_port(&socket->local))
            return false;
    }
    return socket_address_port(&socket->local) >= FIRST_EPHEMERAL_PORT;
}

static bool owes_reply(const struct waits *waits, const struct model_thread *thread,
                       struct open_file *file)
{
    struct file_note *note = note_on(waits, file);

    if (note->was_asked && note->side == SIDE_UNKNOWN)
        note->side = file->socket && seems_client(thread, file->socket) ? SIDE_CLIENT : SIDE_SERVER;
    return note->was_asked && note->side == SIDE_CLIENT;
}

/* A process that still has the other end is waiting to be woken. */
static bool owes_output(const struct model_thread *thread, const struct open_file *pipe)
{
    if (pipe->was_open || pipe->bytes_read > 0)
        return false;
    map_each(const struct descriptor, other, &thread->descriptors->by_number)
        if (other->file != pipe && strcmp(other->file->name, pipe->name) == 0)
            return false;
    return true;
}

static bool is_owed(const struct waits *waits, const struct model_thread *thread,
                    struct open_file *file, struct expectations expectations)
{
    if (is_socket(file))
        return owes_reply(waits, thread, file);
    return file && file->kind == FILE_PIPE && expectations.has_forked && owes_output(thread, file);
}

/* Locks store something in the word, where condition variables and semaphores mostly wait on 0. */
static enum verdict judge_futex(const struct call *call)
{
    int operation = (int)call->registers[1] & FUTEX_CMD_MASK;

    if (operation == FUTEX_WAIT_REQUEUE_PI)
        return VERDICT_IDLE;
    if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET)
        return VERDICT_STALL;
    return (uint32_t)call->registers[2] == 0 ? VERDICT_IDLE : VERDICT_IF_LOCK;
}

static enum verdict stall_if(bool condition)
{
    return condition ? VERDICT_STALL : VERDICT_IDLE;
}

static enum verdict judge_by_registers(const struct waits *waits, const struct model_call *call,
                                       struct expectations expectations)
{
    const uint64_t *registers = call->call->registers;
    struct open_file *file = call->files[0];

    switch ((enum wait_kind)call_index_get(&waits->kinds, call->call)) {
    case WAIT_FOR_EVENTS:
    case WAIT_FOR_WORK:
    case WAIT_ACCEPT:
        return VERDICT_IDLE;
    case WAIT_SLEEP:
        return VERDICT_SLEEP;
    case WAIT_FUTEX:
        return judge_futex(call->call);
    case WAIT_PID:
        return stall_if((int)registers[0] > 0);
    case WAIT_ID:
        return stall_if(registers[0] != P_ALL && registers[0] != P_PGID);
    case WAIT_READ:
        if (waits->sees_all && file && file->kind == FILE_NAMED)
            return VERDICT_UNKNOWN;
        return stall_if(!waits->sees_all || is_owed(waits, call->thread, file, expectations));
    case WAIT_POLL:
        if ((uint32_t)registers[strstr(call->call->name, "poll") ? 1 : 0] == 0)
            return VERDICT_SLEEP;
        if (waits->sees_all && (expectations.has_asked || expectations.has_forked))
            return VERDICT_UNKNOWN;
        return stall_if(!waits->sees_all);
    default:
        return VERDICT_STALL;
    }
}

/* A collector of garbage also wakes its helpers, and stamps its records with the pid. */
bool wait_is_incidental(const struct waits *waits, const struct model_call *call,
                        struct expectations expectations)
{
    enum wait_kind kind = call_index_get(&waits->kinds, call->call);

    if (kind == WAIT_INCIDENTAL || !expectations.has_event_loop)
        return kind == WAIT_INCIDENTAL;
    if (kind == WAIT_FUTEX)
        return ((int)call->call->registers[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
    if (kind == WAIT_WRITE)
        return call->files[0] && call->files[0]->kind == FILE_OTHER;
    return call->call->desc && (call->call->desc->classes & CLASS_PURE);
}

bool wait_bears_interruption(const struct waits *waits, const struct call *call)
{
    enum wait_kind kind = call_index_get(&waits->kinds, call);

    return kind == WAIT_SLEEP || kind == WAIT_FUTEX || kind == WAIT_POLL || kind == WAIT_PID ||
           kind == WAIT_ID || kind == WAIT_INCIDENTAL || kind == WAIT_ON_FILE;
}

bool wait_is_surely_idle(const struct waits *waits, const struct model_call *call,
                         struct expectations expectations)
{
    return judge_by_registers(waits, call, expectations) == VERDICT_IDLE;
}

struct polled {
    int fds[MAX_POLLED];
    size_t count;
};

static void collect_fds(struct polled *polled, const struct value *parent)
{
    value_each(value, parent) {
        if (value->role != ROLE_FD || value->kind != VALUE_INTEGER)
            collect_fds(polled, value);
        else if (polled->count++ < MAX_POLLED)
            polled->fds[polled->count - 1] = (int)value->number;
    }
}

static bool polls_what_is_owed(struct waits *waits, const struct model_call *call,
                               struct expectations expectations)
{
    struct decoded_call *decoded =
        decode_call_begin(&waits->pool, call->call, call->thread->source);
    struct polled polled = {0};

    collect_fds(&polled, decoded->arguments);
    decode_call_release(&waits->pool, decoded);
    for (size_t i = 0; i < polled.count && polled.count <= MAX_POLLED; i++) {
        struct descriptor *descriptor = descriptor_find(call->thread->descriptors, polled.fds[i]);
        if (descriptor && is_owed(waits, call->thread, descriptor->file, expectations))
            return true;
    }
    return false;
}

/* As opposed to a terminal, a FIFO or another device. */
static bool reads_storage(const struct model_call *call)
{
    auto_close int handle = -1;
    struct stat status;

    if (!source_typed_fact(call->thread->source, FACT_FD_HANDLE,
                           fact_key(0, (int)call->call->registers[0]), &handle, sizeof handle) ||
        fstat(handle, &status) != 0)
        return true;
    return !S_ISCHR(status.st_mode) && !S_ISFIFO(status.st_mode);
}

enum verdict wait_judge(struct waits *waits, const struct model_call *call,
                        struct expectations expectations, bool has_memory)
{
    enum verdict verdict = judge_by_registers(waits, call, expectations);

    if (verdict != VERDICT_UNKNOWN)
        return verdict;
    return stall_if(call_index_get(&waits->kinds, call->call) == WAIT_POLL
                        ? has_memory && polls_what_is_owed(waits, call, expectations)
                        : reads_storage(call));
}

/* musl's condition variables wait on a lock inside, so the outer frames have a say too. */
bool stack_waits_for_lock(const struct stack *stack)
{
    bool is_lock = false;

    for (size_t i = 0; stack && i < MIN(stack->count, LOCK_FRAMES); i++) {
        const char *name = stack->frames[i].function ?: "";
        if (strstr(name, "pthread_cond_") || strstr(name, "Condvar"))
            return false;
        is_lock |= strstr(name, "mutex_") || strstr(name, "Mutex") || strcasestr(name, "rwlock") ||
                   strstr(name, "lll_lock");
    }
    return is_lock;
}
