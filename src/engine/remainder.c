/* Finishes a transfer that tracing cut short.
 *
 * A blocking write, a read with MSG_WAITALL and a read of random bytes or zeros return what they
 * have moved so far when an attach, a sample or an ignored signal interrupts them. The task is sent
 * back to move the rest, and the program is given the sum. At any other stop on the way, the task
 * is first put back as the short call left it. */
#include "engine/internal.h"

#include "desc/lookup.h"
#include "proc/descriptors.h"
#include "proc/memory.h"
#include "proc/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { FD, BUFFER, LENGTH, FLAGS };
enum { RANDOM_BUFFER, RANDOM_LENGTH };
enum { MESSAGE = 1, MESSAGE_FLAGS, SENDFILE_LENGTH };

/* Longer than a thread that a signal has woken takes to come to our notice. */
#define RECENTLY SECOND

/* The call that moves more. It starts as the one that was cut short. */
struct piece {
    const char *name;
    uint64_t arguments[SYSCALL_ARGUMENTS];
    uint64_t length;
    bool is_last;
};

enum endpoint { ENDPOINT_OTHER, ENDPOINT_PIPE_OR_TERMINAL, ENDPOINT_SOCKET, ENDPOINT_ENDLESS };

/* /dev/zero, full, random and urandom. */
static bool is_endless(const struct statx *device)
{
    return device->stx_rdev_major == MEM_MAJOR && device->stx_rdev_minor >= 5 &&
           device->stx_rdev_minor <= 9;
}

/* The usual ones are known by their numbers, since a descriptor cannot always be borrowed. */
static bool is_terminal(const struct task *task, int fd, const struct statx *device)
{
    unsigned major = device->stx_rdev_major;

    if (major == TTY_MAJOR || major == TTYAUX_MAJOR || major == UNIX98_PTY_SLAVE_MAJOR)
        return true;

    auto_close int borrowed = proc_borrow_fd(task->thread.pid, fd);
    return isatty(borrowed);
}

/* One that does not block is ENDPOINT_OTHER. */
static enum endpoint find_endpoint(const struct task *task)
{
    int fd = (int)task->syscall.registers[FD];
    auto_buffer struct buffer info = {0};
    struct socket_details socket;
    struct statx file;

    if (!descriptor_status(task->thread.tid, fd, &file) ||
        (file_number(descriptor_info(task->thread.tid, fd, &info), "flags", 8) & O_NONBLOCK))
        return ENDPOINT_OTHER;
    if (S_ISSOCK(file.stx_mode) &&
        socket_details(&task->thread, fd, &(struct peer_memory){0}, &socket) &&
        socket.type == SOCK_STREAM)
        return ENDPOINT_SOCKET;
    if (S_ISCHR(file.stx_mode) && is_endless(&file))
        return ENDPOINT_ENDLESS;
    return S_ISFIFO(file.stx_mode) || (S_ISCHR(file.stx_mode) && is_terminal(task, fd, &file))
               ? ENDPOINT_PIPE_OR_TERMINAL
               : ENDPOINT_OTHER;
}

static bool shorten(struct piece *piece, size_t length_at, uint64_t moved)
{
    if (moved >= piece->arguments[length_at])
        return false;
    piece->length = piece->arguments[length_at] -= moved;
    return true;
}

static bool advance(struct piece *piece, size_t buffer_at, uint64_t moved)
{
    piece->arguments[buffer_at] += moved;
    return shorten(piece, buffer_at + 1, moved);
}

/* The program's vector is not ours to change, so its elements are sent one at a time, by another
 * syscall. A sandbox might not allow that one. */
static bool take_element(const struct task *task, remote_addr vector, uint64_t count,
                         uint64_t moved, struct piece *piece)
{
    size_t word = task->syscall.abi->word_size;
    uint8_t elements[IOV_MAX * sizeof(struct iovec)];
    struct proc_status status;

    if (count > IOV_MAX || !memory_read(task->thread.tid, vector, elements, count * 2 * word))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        piece->arguments[BUFFER] = piece->arguments[LENGTH] = 0;
        memcpy(&piece->arguments[BUFFER], elements + 2 * i * word, word);
        memcpy(&piece->arguments[LENGTH], elements + (2 * i + 1) * word, word);
        if (moved >= piece->arguments[LENGTH]) {
            moved -= piece->arguments[LENGTH];
            continue;
        }
        piece->is_last = i + 1 == count;
        return advance(piece, BUFFER, moved) && proc_read_status(task->thread.tid, &status) &&
               !task_is_sandboxed(task, &status);
    }
    return false;
}

/* Any control data went with the first byte. */
static bool take_message_element(const struct task *task, uint64_t moved, struct piece *piece)
{
    enum { VECTOR_WORD = 2, COUNT_WORD };
    size_t word = task->syscall.abi->word_size;
    remote_addr message = piece->arguments[MESSAGE];

    *piece = (struct piece){
        "sendto", {[FD] = piece->arguments[FD], [FLAGS] = piece->arguments[MESSAGE_FLAGS]}};
    return !(piece->arguments[FLAGS] & (MSG_DONTWAIT | MSG_OOB | MSG_ZEROCOPY | MSG_FASTOPEN)) &&
           take_element(
               task, memory_read_word(task->thread.tid, message + VECTOR_WORD * word, word),
               memory_read_word(task->thread.tid, message + COUNT_WORD * word, word), moved, piece);
}

/* Fails unless the call would have moved more. Into a pipe, sendfile moves only what fits. */
static bool find_piece(const struct task *task, uint64_t moved, struct piece *piece)
{
    const char *name = piece->name;
    uint64_t flags = piece->arguments[FLAGS];

    if (strcmp(name, "getrandom") == 0)
        return advance(piece, RANDOM_BUFFER, moved);
    if (strcmp(name, "read") == 0)
        return advance(piece, BUFFER, moved) && find_endpoint(task) == ENDPOINT_ENDLESS;
    if (strcmp(name, "sendfile") == 0 || strcmp(name, "sendfile64") == 0)
        return shorten(piece, SENDFILE_LENGTH, moved) && find_endpoint(task) == ENDPOINT_SOCKET;
    if (strcmp(name, "sendmsg") == 0)
        return take_message_element(task, moved, piece) && find_endpoint(task) == ENDPOINT_SOCKET;
    if (strcmp(name, "writev") == 0) {
        piece->name = "write";
        return take_element(task, piece->arguments[BUFFER], piece->arguments[LENGTH], moved,
                            piece) &&
               find_endpoint(task) != ENDPOINT_OTHER;
    }

    bool waits_for_everything = strcmp(name, "write") == 0 ||
                                (strcmp(name, "sendto") == 0 && !(flags & MSG_DONTWAIT)) ||
                                (strcmp(name, "recvfrom") == 0 &&
                                 (flags & (MSG_WAITALL | MSG_DONTWAIT | MSG_PEEK)) == MSG_WAITALL);
    return waits_for_everything && advance(piece, BUFFER, moved) &&
           find_endpoint(task) != ENDPOINT_OTHER;
}

static bool has_returned_short(const struct task *task)
{
    const struct call *call = &task->syscall;
    struct piece piece = {call->name};

    memcpy(piece.arguments, call->registers, sizeof piece.arguments);
    return (int64_t)call->result > 0 && find_piece(task, call->result, &piece);
}

static bool is_write(const struct call *call)
{
    return strcmp(call->name, "write") == 0 || strcmp(call->name, "writev") == 0 ||
           strcmp(call->name, "sendto") == 0 || strcmp(call->name, "sendmsg") == 0;
}

void remainder_begin(struct task *task, int signal)
{
    const struct call *call = &task->syscall;
    struct registers registers;

    /* With SIGPIPE the reader has gone, and each further piece would raise it anew. */
    if (task->engine->state == ENGINE_LEAVING || signal == SIGPIPE ||
        !task_find_interrupted_syscall(task, &registers))
        return;

    int64_t moved = (int64_t)registers_result(&registers);
    struct piece piece = {call->name, .is_last = true};
    memcpy(piece.arguments, call->registers, sizeof piece.arguments);

    /* Through a multiplexer, the arguments are not in registers. */
    if (moved <= 0 || abi_syscall_by_number(call->abi, call->number) != call->desc ||
        !find_piece(task, (uint64_t)moved, &piece) ||
        (signal && !task_ignores_signal(task, signal)))
        return;

    task->remainder = (struct remainder){true, registers, piece.is_last ? 0 : piece.length};
    for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
        registers_set_syscall_argument(&registers, call->abi, i, piece.arguments[i]);
    registers_rewind_syscall(&registers);
    if (piece.name != call->name)
        registers_prepare_syscall(&registers, registers_pc(&registers),
                                  (uint64_t)abi_syscall_number(call->abi, piece.name));
    registers_write(task->thread.tid, &registers);
}

/* A socket tells these only once, and answers the next write with SIGPIPE. */
static bool has_lost_connection(const struct task *task, int64_t result)
{
    return (result == -ECONNRESET || result == -ETIMEDOUT || result == -EHOSTUNREACH) &&
           is_write(&task->syscall);
}

/* An interrupt leads to the next piece. */
bool remainder_settle(struct task *task, int64_t moved)
{
    struct registers *registers = &task->remainder.cut_short;

    if (!task->remainder.active)
        return false;
    task->remainder.active = false;
    registers_set_result(registers, has_lost_connection(task, moved)
                                        ? moved
                                        : (int64_t)registers_result(registers) + MAX(moved, 0));
    registers_write(task->thread.tid, registers);
    if (moved == -ERESTARTSYS || (moved > 0 && (uint64_t)moved == task->remainder.inner_length))
        task_disturb(task);
    return true;
}

/* Those that other threads of the process are stopped with, or have just been. */
static uint64_t signals_of_siblings(const struct task *task)
{
    nanoseconds since = clock_now() - RECENTLY;
    uint64_t signals = 0;
    siginfo_t info;

    map_each(const struct task, other, &task->engine->tasks) {
        if (other == task || other->thread.pid != task->thread.pid)
            continue;
        if (other->last_signal.number != 0 && other->last_signal.time > since)
            signals |= signal_bit(other->last_signal.number);
        if (task_read_signal(other, &info) && info.si_signo != SIGTRAP)
            signals |= signal_bit(info.si_signo);
    }
    return signals;
}

/* A signal is pending until a thread has stopped with it, so we look in that order. */
void remainder_on_exit(struct task *task)
{
    struct proc_status status;

    if (task->engine->state == ENGINE_LEAVING || task->engine->tasks.count == 1 ||
        !is_write(&task->syscall) || !has_returned_short(task) ||
        !proc_read_status(task->thread.tid, &status))
        return;

    uint64_t signals = (status.pending & ~status.blocked) | signals_of_siblings(task);
    if (signals & proc_ignored_signals(&status) & ~signal_bit(SIGPIPE))
        task_disturb(task);
}

pid_t engine_process_in_transfer(const struct engine *engine)
{
    map_each(const struct task, task, &engine->tasks)
        if (task->remainder.active)
            return task->thread.pid;
    return 0;
}

/* Its remainder begins at the interrupt stop that follows. */
static bool is_held_at_short_exit(const struct task *task)
{
    return task->is_disturbed && !task->in_syscall && task->hold.until != 0 &&
           WSTOPSIG(task->hold.status) == SYSCALL_STOP && has_returned_short(task);
}

const struct call *engine_transfer_of(const struct engine *engine, pid_t tid)
{
    const struct task *task = task_find(engine, tid);

    return task && (task->remainder.active || is_held_at_short_exit(task)) ? &task->syscall : NULL;
}
