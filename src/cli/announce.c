#include "cli/announce.h"

static void announce_thread(struct outputs *outputs, const struct event *event)
{
    auto_buffer struct buffer text = {0};

    if (event->kind == EVENT_START &&
        (event->start.cause == START_SIBLING ||
         (event->start.cause == START_LAUNCHED && !outputs->options->daemon)))
        return;
    buffer_add_format(&text, "Process %d %s", event->thread->tid,
                      event->kind == EVENT_START ? "attached" : "detached");
    if (event->kind == EVENT_START && event->start.threads > 1)
        buffer_add_format(&text, " with %zu threads", event->start.threads);
    outputs_notice(outputs, buffer_text(&text));
}

static void announce_abi(struct outputs *outputs, pid_t tid, const struct abi *abi)
{
    if (abi == (map_get(&outputs->abis, (uint64_t)tid) ?: abis))
        return;
    map_put(&outputs->abis, (uint64_t)tid, (void *)abi);

    auto_free char *line =
        xasprintf("[ Process PID=%d runs in %u bit mode. ]\n", tid, 8 * abi->word_size);
    outputs_write_aside(outputs, line);
}

void announce_event(struct outputs *outputs, const struct event *event)
{
    if (outputs->reports && !outputs->log &&
        (event->kind != EVENT_START || event->start.cause != START_ATTACHED))
        return;
    if (event->kind == EVENT_CALL_BEGIN && !event->call->library &&
        !(outputs->quiet & QUIET_PERSONALITY))
        announce_abi(outputs, event->thread->tid, event->call->abi);
    if ((event->kind == EVENT_START || event->kind == EVENT_DETACH) &&
        !(outputs->quiet & QUIET_ATTACH))
        announce_thread(outputs, event);
    if (event->kind == EVENT_EXIT || event->kind == EVENT_DETACH)
        map_remove(&outputs->abis, (uint64_t)event->thread->tid);
}
