/* The survey as JSON: a line for each process and thread, and one for the verdict. */
#include "inspect/hang/output.h"
#include "inspect/hang/phrases.h"
#include "output/json_event.h"
#include "report/wording.h"

struct writing {
    struct buffer *out;
    struct json_writer writer;
    const struct survey *survey;
};

static void add_known_number(struct buffer *out, const char *key, int64_t number)
{
    if (number >= 0)
        json_add_number_member(out, key, number);
}

static void add_known_text(struct buffer *out, const char *key, const char *text)
{
    if (text)
        json_add_text_member(out, key, text);
}

/* key is NULL in an array. */
static void add_party(struct buffer *out, const char *key, const struct party *party)
{
    if (key)
        json_open_object(out, key);
    else
        json_open_element(out);
    json_add_number_member(out, "pid", party->pid);
    add_known_number(out, "tid", party->tid ?: -1);
    json_add_text_member(out, "comm", party->name);
    add_known_number(out, "fd", party->fd);
    add_known_number(out, "locked_by", party->taker ?: -1);
    if (party->taker)
        json_add_bool_member(out, "locker_exited", party->taker_has_exited);
    buffer_add_char(out, '}');
}

static void add_parties(struct buffer *out, const char *key, const party_list *parties)
{
    json_open_array(out, key);
    vector_each(party, parties)
        add_party(out, NULL, party);
    buffer_add_char(out, ']');
}

static void add_channel(struct buffer *out, const struct channel *channel)
{
    static const char *const kinds[] = {[CHANNEL_OTHER] = "other",
                                        [CHANNEL_FILE] = "file",
                                        [CHANNEL_PIPE] = "pipe",
                                        [CHANNEL_UNIX] = "unix",
                                        [CHANNEL_TCP] = "tcp"};

    json_open_element(out);
    json_add_number_member(out, "fd", channel->fd);
    json_add_text_member(out, "kind", kinds[channel->kind]);
    add_known_text(out, "name", channel->name);
    json_add_bool_member(out, "reading", channel->for_reading);
    json_add_bool_member(out, "writing", channel->for_writing);
    json_add_bool_member(out, "full", channel->is_full);
    if (channel->kind == CHANNEL_UNIX || channel->kind == CHANNEL_TCP) {
        json_add_bool_member(out, "listening", channel->is_listening);
        json_add_bool_member(out, "unaccepted", channel->is_unaccepted);
    }
    add_known_text(out, "local", channel->local);
    add_known_text(out, "peer", channel->peer);
    add_known_text(out, "state", channel->state);
    add_known_number(out, channel->is_listening ? "backlog" : "unread", channel->unread);
    add_known_number(out, "unsent", channel->unsent);
    add_known_number(out, "peer_unread", channel->unread_by_peer);
    add_parties(out, "other_end", &channel->holders);
    buffer_add_char(out, '}');
}

static void add_object(struct buffer *out, const struct wait *wait)
{
    if (wait_is_in_memory(wait->kind) && wait->address != 0) {
        json_add_address_member(out, "address", wait->address);
        add_known_text(out, "symbol", wait->name);
        add_known_number(out, "readers", wait->readers ? (int64_t)wait->readers : -1);
        add_known_number(out, "lost_owner", wait->lost_owner ?: -1);
    } else if (wait->kind == WAIT_FILE_LOCK) {
        json_add_text_member(out, "family", lock_family_name(wait->family));
        add_known_text(out, "path", wait->name);
        json_add_number_member(out, "first_byte", wait->first_byte);
        add_known_number(out, "last_byte", wait->last_byte == INT64_MAX ? -1 : wait->last_byte);
    }
    if (wait->mode != LOCK_MODE_UNKNOWN)
        json_add_text_member(out, "mode", wait->mode == LOCK_MODE_SHARED ? "shared" : "exclusive");
}

static void add_wait(struct buffer *out, const struct wait *wait)
{
    if (wait->kind == WAIT_NONE) {
        json_add_text_member(out, "wait", NULL);
        return;
    }
    json_open_object(out, "wait");
    json_add_text_member(out, "kind", wait_kind_name(wait->kind));
    json_add_bool_member(out, "timeout", wait->has_timeout);
    add_object(out, wait);
    add_parties(out, "on", &wait->parties);
    json_open_array(out, "fds");
    vector_each(channel, &wait->channels)
        add_channel(out, channel);
    buffer_add_char(out, ']');
    add_known_number(out, "more_fds", wait->more_channels ? (int64_t)wait->more_channels : -1);
    buffer_add_char(out, '}');
}

static void add_thread(struct writing *writing, const struct surveyed_thread *thread)
{
    static const char *const conditions[] = {[CONDITION_BLOCKED] = "blocked",
                                             [CONDITION_ACTIVE] = "active",
                                             [CONDITION_SPINNING] = "spinning",
                                             [CONDITION_STOPPED] = "stopped",
                                             [CONDITION_UNINTERRUPTIBLE] = "uninterruptible"};
    struct buffer *out = writing->out;
    auto_buffer struct buffer summary = {0};

    json_begin_object(out, "hang_thread");
    json_add_number_member(out, "pid", thread->process->pid);
    json_add_number_member(out, "tid", thread->shot->tid);
    json_add_number_member(out, "inner_tid", thread->inner_tid);
    json_add_bytes_member(&writing->writer, out, "comm", thread->shot->name);
    json_add_text_member(out, "state", conditions[thread->condition]);
    phrase_add_state(&summary, writing->survey, thread);
    json_add_text_member(out, "summary", buffer_text(&summary));
    add_known_number(out, "cpu_percent",
                     writing->survey->is_live ? (int64_t)thread->cpu_percent : -1);
    add_known_text(out, "kernel_function", thread->kernel_function);
    add_known_text(out, "signal",
                   thread->shot->signal ? phrase_signal(thread->shot->signal).text : NULL);
    if (thread->shot->stop_signal)
        json_add_text_member(out, "stop_signal", phrase_signal(thread->shot->stop_signal).text);
    if (thread->tracer.pid)
        add_party(out, "tracer", &thread->tracer);
    json_add_text_member(out, "syscall", thread->call.name);
    if (thread->decoded)
        json_add_value_member(&writing->writer, out, "args", thread->decoded->arguments);
    add_wait(out, &thread->wait);
    json_add_stack_member(&writing->writer, out, thread->stack);
    json_end_object(&writing->writer, out);
}

static void add_process(struct writing *writing, const struct surveyed_process *process)
{
    struct buffer *out = writing->out;

    json_begin_object(out, "hang_process");
    json_add_number_member(out, "pid", process->pid);
    add_known_number(out, "ppid", writing->survey->is_live ? process->parent : -1);
    json_add_bytes_member(&writing->writer, out, "comm", process->name);
    json_add_text_member(out, "state",
                         process->is_unresponsive ? "unresponsive"
                         : process->snapshot      ? "read"
                         : process->has_exited    ? "exited"
                                                  : "forbidden");
    json_add_bool_member(out, "outsider", process->is_outsider);
    json_end_object(&writing->writer, out);
    vector_each(thread, &process->threads)
        if (thread_is_reported(*thread))
            add_thread(writing, *thread);
}

static void add_tids(struct buffer *out, const char *key, const thread_list *threads)
{
    json_open_array(out, key);
    vector_each(thread, threads) {
        json_add_separator(out);
        buffer_add_signed(out, (*thread)->shot->tid);
    }
    buffer_add_char(out, ']');
}

static void add_finding(struct buffer *out, const struct finding *finding)
{
    static const char *const kinds[] = {[FINDING_DEADLOCK] = "deadlock",
                                        [FINDING_ABANDONED] = "abandoned_lock",
                                        [FINDING_STUCK] = "stuck",
                                        [FINDING_STOPPED] = "stopped",
                                        [FINDING_UNINTERRUPTIBLE] = "uninterruptible",
                                        [FINDING_SPINNING] = "spinning",
                                        [FINDING_WAITING] = "waiting"};

    json_open_element(out);
    json_add_text_member(out, "kind", kinds[finding->kind]);
    add_tids(out, "tids", &finding->members);
    add_tids(out, "waiting_on_them", &finding->dependents);
    if (finding->kind == FINDING_DEADLOCK) {
        json_add_bool_member(out, "until_timeout", finding->escapes & ESCAPE_BY_TIMEOUT);
        json_add_bool_member(out, "unless_other_thread", finding->escapes & ESCAPE_BY_OTHER_THREAD);
    }
    buffer_add_char(out, '}');
}

static void add_verdict(struct writing *writing)
{
    const struct survey *survey = writing->survey;
    struct buffer *out = writing->out;

    json_begin_object(out, "hang_verdict");
    if (survey->is_live) {
        json_add_time_member(out, "time", survey->time);
        json_add_number_member(out, "pause_ns", survey->paused);
    }
    json_add_bool_member(out, "deadlock",
                         survey->findings.count > 0 &&
                             survey->findings.items[0]->kind == FINDING_DEADLOCK);
    json_open_array(out, "findings");
    vector_each(finding, &survey->findings)
        add_finding(out, *finding);
    buffer_add_char(out, ']');
    json_end_object(&writing->writer, out);
}

void survey_add_json(struct buffer *out, const struct survey *survey)
{
    struct writing writing = {.out = out, .survey = survey};

    vector_each(process, &survey->processes)
        if (process_is_reported(*process))
            add_process(&writing, *process);
    add_verdict(&writing);
    json_writer_free(&writing.writer);
}
