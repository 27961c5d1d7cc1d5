#include "inspect/hang/phrases.h"

#include "base/text.h"
#include "report/wording.h"

#include <inttypes.h>

enum { MAX_PARTIES_NAMED = 4 };

const char *wait_kind_name(enum wait_kind kind)
{
    static const char *const names[] = {
        [WAIT_OTHER] = "other",         [WAIT_MUTEX] = "mutex",
        [WAIT_RWLOCK] = "rwlock",       [WAIT_STDIO_LOCK] = "stdio_lock",
        [WAIT_JOIN] = "join",           [WAIT_CONDITION] = "condition",
        [WAIT_SEMAPHORE] = "semaphore", [WAIT_BARRIER] = "barrier",
        [WAIT_ONCE] = "once",           [WAIT_FUTEX] = "futex",
        [WAIT_CHILD] = "child",         [WAIT_VFORK] = "vfork",
        [WAIT_FILE_LOCK] = "file_lock", [WAIT_READ] = "read",
        [WAIT_WRITE] = "write",         [WAIT_ACCEPT] = "accept",
        [WAIT_CONNECT] = "connect",     [WAIT_POLL] = "poll",
        [WAIT_FIFO_OPEN] = "fifo_open", [WAIT_SLEEP] = "sleep",
        [WAIT_SIGNAL] = "signal",
    };

    return names[kind];
}

const char *lock_family_name(enum lock_family family)
{
    return family == FAMILY_FLOCK ? "flock" : family == FAMILY_OFD ? "OFD" : "fcntl";
}

/* Threads and processes. */

static const char *name_of(const struct survey *survey, const struct surveyed_thread *thread)
{
    const struct surveyed_process *process = thread->process;
    bool is_lone = process == survey->processes.items[0] &&
                   (survey->processes.count == 1 || survey->processes.items[1]->is_outsider);

    if (is_lone && process->threads.count > 1 && thread->shot->tid == process->pid)
        return "main";
    return *thread->shot->name ? thread->shot->name : "thread";
}

void phrase_add_thread_name(struct buffer *out, const struct survey *survey,
                            const struct surveyed_thread *thread)
{
    wording_add_name(out, name_of(survey, thread));
}

static bool has_namesake(const struct survey *survey, const struct surveyed_thread *thread)
{
    vector_each(process, &survey->processes)
        vector_each(other, &(*process)->threads)
            if (*other != thread && strcmp(name_of(survey, *other), name_of(survey, thread)) == 0)
                return true;
    return false;
}

void phrase_add_thread(struct buffer *out, const struct survey *survey,
                       const struct surveyed_thread *thread)
{
    phrase_add_thread_name(out, survey, thread);
    if (has_namesake(survey, thread) || thread->process->is_outsider)
        buffer_add_format(out, " %d", thread->shot->tid);
}

static void add_party(struct buffer *out, const struct survey *survey, const struct party *party)
{
    const struct surveyed_thread *thread = party->tid ? survey_thread(survey, party->tid) : NULL;

    if (thread) {
        phrase_add_thread(out, survey, thread);
        return;
    }
    wording_add_name(out, party->name);
    buffer_add_format(out, " %d", party->tid ?: party->pid);
    if (party->fd < 0)
        return;
    buffer_add_format(out, " (fd %d", party->fd);
    if (party->taker > 0)
        buffer_add_format(out, ", locked by %d%s", party->taker,
                          party->taker_has_exited ? ", which has exited" : "");
    else if (party->taker < 0)
        buffer_add(out, ", locked by a process that has exited");
    buffer_add_char(out, ')');
}

static void add_parties(struct buffer *out, const struct survey *survey, const party_list *parties)
{
    size_t named = parties->count > MAX_PARTIES_NAMED + 1 ? MAX_PARTIES_NAMED : parties->count;

    for (size_t i = 0; i < named; i++) {
        buffer_add(out, i > 0 ? ", " : "");
        add_party(out, survey, &parties->items[i]);
    }
    if (named < parties->count)
        buffer_add_format(out, " and %zu more", parties->count - named);
}

/* Descriptors. */

static void add_amount(struct buffer *out, const char *before, int64_t bytes, const char *after)
{
    if (bytes != UNKNOWN_AMOUNT)
        buffer_add_format(out, "%s%s%s", before, phrase_bytes((uint64_t)bytes).text, after);
}

static void add_address(struct buffer *out, const char *before, const char *address)
{
    if (!address)
        return;
    buffer_add(out, before);
    wording_add_name(out, address);
}

static void add_pipe(struct buffer *out, const struct channel *channel)
{
    bool is_named = channel->name && channel->name[0] == '/';

    buffer_add(out, channel->is_full ? "a full " : channel->unread == 0 ? "an empty " : "a ");
    buffer_add(out, is_named ? "FIFO" : "pipe");
    add_address(out, " ", is_named ? channel->name : NULL);
    if (channel->unread > 0)
        add_amount(out, " with ", channel->unread, " unread");
}

static void add_unix_socket(struct buffer *out, const struct channel *channel)
{
    buffer_add(out, channel->is_full                               ? "a full "
                    : channel->unread == 0 && channel->for_reading ? "an empty "
                                                                   : "a ");
    buffer_add(out, "Unix socket");
    add_address(out,
                channel->is_listening ? " listening on "
                : channel->peer       ? " to "
                                      : " on ",
                channel->peer ?: channel->local);
}

static void add_tcp_socket(struct buffer *out, const struct channel *channel)
{
    add_address(out, channel->is_listening ? "TCP listening on " : "TCP ", channel->local);
    if (channel->is_listening) {
        if (channel->unread > 0)
            buffer_add_format(out, " with %" PRId64 " not accepted", channel->unread);
        return;
    }
    add_address(out, " to ", channel->peer);
    if (channel->state && strcmp(channel->state, "ESTABLISHED") != 0)
        buffer_add_format(out, " in %s", channel->state);
    add_amount(out, channel->is_full ? ", full, with " : " with ", channel->unsent, " unsent");
    add_amount(out, " and ", channel->unread, " unread");
}

void phrase_add_channel(struct buffer *out, const struct survey *survey,
                        const struct channel *channel)
{
    buffer_add_format(out, "fd %d%s", channel->fd, channel->name ? ", " : "");
    if (channel->kind == CHANNEL_PIPE) {
        add_pipe(out, channel);
    } else if (channel->kind == CHANNEL_UNIX) {
        add_unix_socket(out, channel);
    } else if (channel->kind == CHANNEL_TCP) {
        add_tcp_socket(out, channel);
    } else {
        add_address(out, "", channel->name);
        add_address(out, " ", channel->local);
        add_address(out, " to ", channel->peer);
    }
    if (channel->is_unaccepted)
        buffer_add(out,
                   channel->holders.count > 0 ? "; not yet accepted by " : "; not yet accepted");
    else if (channel->holders.count > 0)
        buffer_add(out, "; other end: ");
    else if (channel->kind == CHANNEL_PIPE)
        buffer_add(out, "; other end: no process that we can see");
    add_parties(out, survey, &channel->holders);
    if (channel->unread_by_peer > 0)
        add_amount(out, ", with ", channel->unread_by_peer, " unread");
}

/* Waits. */

void phrase_add_object(struct buffer *out, const struct wait *wait)
{
    if (wait->name)
        wording_add_name(out, wait->name);
    else if (wait->address == 0)
        buffer_add_format(out, "a %s", wait_kind_name(wait->kind));
    else
        buffer_add_format(out, "%s %#" PRIx64,
                          wait->kind == WAIT_STDIO_LOCK ? "stdio lock" : wait_kind_name(wait->kind),
                          wait->address);
}

static void add_memory_lock(struct buffer *out, const struct survey *survey,
                            const struct surveyed_thread *thread)
{
    const struct wait *wait = &thread->wait;

    buffer_add(out, "wants ");
    phrase_add_object(out, wait);
    if (wait->mode != LOCK_MODE_UNKNOWN)
        buffer_add(out, wait->mode == LOCK_MODE_SHARED ? " to read" : " to write");
    if (wait->parties.count > 0 && wait->parties.items->tid == thread->shot->tid) {
        buffer_add(out, ", which it holds itself");
    } else if (wait->parties.count > 0) {
        buffer_add(out, ", held by ");
        add_parties(out, survey, &wait->parties);
    } else if (wait->lost_owner) {
        buffer_add_format(out, ", held by thread %d, which has exited or locked it before a fork",
                          wait->lost_owner);
    } else if (wait->readers > 0) {
        buffer_add_format(out, ", held by %u reader%s", wait->readers, plural(wait->readers));
    } else {
        buffer_add(out, ", whose owner is not recorded");
    }
}

static void add_file_lock(struct buffer *out, const struct survey *survey,
                          const struct surveyed_thread *thread)
{
    const struct wait *wait = &thread->wait;

    buffer_add_format(out, "wants %s %s%s on ",
                      wait->mode == LOCK_MODE_SHARED ? "a shared" : "an exclusive",
                      lock_family_name(wait->family), wait->family == FAMILY_FLOCK ? "" : " lock");
    if (wait->last_byte != INT64_MAX)
        buffer_add_format(out, "bytes %" PRId64 "-%" PRId64 " of ", wait->first_byte,
                          wait->last_byte);
    else if (wait->first_byte != 0)
        buffer_add_format(out, "bytes from %" PRId64 " of ", wait->first_byte);
    if (!wait->name) {
        buffer_add_format(out, "fd %d", (int)thread->call.registers[0]);
        return;
    }
    wording_add_name(out, wait->name);
    buffer_add(out,
               wait->parties.count > 0 ? ", held by " : ", held by no process that we can see");
    add_parties(out, survey, &wait->parties);
}

static void add_children(struct buffer *out, const struct survey *survey,
                         const party_list *children)
{
    if (children->count > 1)
        buffer_add_format(out, "waiting for any of %zu children: ", children->count);
    else
        buffer_add(out, children->count == 1 ? "waiting for child " : "waiting for a child");
    add_parties(out, survey, children);
}

static void add_poll(struct buffer *out, const struct survey *survey, const struct wait *wait)
{
    size_t count = wait->channels.count + wait->more_channels;

    buffer_add(out, "polling");
    if (count == 1) {
        buffer_add_char(out, ' ');
        phrase_add_channel(out, survey, wait->channels.items);
    } else if (count > 1) {
        buffer_add_format(out, " %zu fds", count);
    }
    if (count > 1 && !wait->is_open) {
        buffer_add(out, "; other ends: ");
        add_parties(out, survey, &wait->parties);
    }
}

static void add_wait(struct buffer *out, const struct survey *survey,
                     const struct surveyed_thread *thread)
{
    static const char *const openings[] = {
        [WAIT_NONE] = "waiting outside any syscall, as for a page of memory",
        [WAIT_OTHER] = "in ",
        [WAIT_JOIN] = "joining ",
        [WAIT_CONDITION] = "waiting on ",
        [WAIT_SEMAPHORE] = "waiting on ",
        [WAIT_BARRIER] = "waiting on ",
        [WAIT_ONCE] = "waiting on ",
        [WAIT_FUTEX] = "waiting on ",
        [WAIT_VFORK] = "waiting for the exec or exit of ",
        [WAIT_READ] = "reading ",
        [WAIT_WRITE] = "writing ",
        [WAIT_ACCEPT] = "accepting on ",
        [WAIT_CONNECT] = "connecting ",
        [WAIT_FIFO_OPEN] = "opening a FIFO whose other end nobody has opened",
        [WAIT_SLEEP] = "sleeping",
        [WAIT_SIGNAL] = "waiting for a signal",
    };
    const struct wait *wait = &thread->wait;

    buffer_add(out, openings[wait->kind] ?: "");
    if (wait->kind == WAIT_OTHER)
        buffer_add(out, thread->call.name);
    else if (wait->kind == WAIT_JOIN || wait->kind == WAIT_VFORK)
        add_parties(out, survey, &wait->parties);
    else if (wait->kind == WAIT_MUTEX || wait->kind == WAIT_RWLOCK || wait->kind == WAIT_STDIO_LOCK)
        add_memory_lock(out, survey, thread);
    else if (wait_is_in_memory(wait->kind))
        phrase_add_object(out, wait);
    else if (wait->kind == WAIT_FILE_LOCK)
        add_file_lock(out, survey, thread);
    else if (wait->kind == WAIT_CHILD)
        add_children(out, survey, &wait->parties);
    else if (wait->kind == WAIT_POLL)
        add_poll(out, survey, wait);
    else if (wait->channels.count > 0)
        phrase_add_channel(out, survey, wait->channels.items);
    if (wait->kind <= WAIT_OTHER && thread->condition == CONDITION_BLOCKED)
        add_address(out, ", at the kernel's ", thread->kernel_function);
    if (wait->has_timeout && wait->kind != WAIT_SLEEP)
        buffer_add(out, ", with a timeout");
}

static void add_stop(struct buffer *out, const struct survey *survey,
                     const struct surveyed_thread *thread)
{
    int signal = thread->shot->stop_signal;

    if (thread->tracer.pid) {
        buffer_add(out, "stopped by its tracer, ");
        add_party(out, survey, &thread->tracer);
        return;
    }
    buffer_add_format(out, "stopped by %s", signal ? phrase_signal(signal).text : "a signal");
    if (signal == SIGTTIN || signal == SIGTTOU)
        buffer_add(out, ", for using the terminal from the background");
}

/* What is to be said of a thread before its wait. Returns whether that should follow. */
static bool add_condition(struct buffer *out, const struct survey *survey,
                          const struct surveyed_thread *thread)
{
    bool is_in_call = thread->wait.kind != WAIT_NONE;

    switch (thread->condition) {
    case CONDITION_BLOCKED:
        return true;
    case CONDITION_ACTIVE:
        if (!thread->finding)
            buffer_add(out, is_in_call ? "active, now " : survey->is_live ? "active" : "running");
        return is_in_call;
    case CONDITION_SPINNING:
        buffer_add_format(out, "spinning at %u%% of a CPU", thread->cpu_percent);
        return false;
    case CONDITION_STOPPED:
        add_stop(out, survey, thread);
        return false;
    case CONDITION_UNINTERRUPTIBLE:
        buffer_add(out, "uninterruptible");
        add_address(out, " in ", thread->kernel_function);
        buffer_add(out, is_in_call ? ", " : "");
        return is_in_call;
    }
    return false;
}

void phrase_add_state(struct buffer *out, const struct survey *survey,
                      const struct surveyed_thread *thread)
{
    if (add_condition(out, survey, thread))
        add_wait(out, survey, thread);
}
