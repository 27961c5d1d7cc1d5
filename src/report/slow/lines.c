/* Writes stalls. */
#include "output/json_event.h"
#include "report/slow/history.h"
#include "report/slow/stall.h"
#include "report/wording.h"
#include "report/wording_stack.h"

enum { DESCRIPTION_WIDTH = 41, SHOWN_FRAMES = 5, NOTABLE_QUEUEING = 25 };

void call_sketch_format(struct buffer *out, struct call_sketch call)
{
    wording_add_name(out, call.name);
    if (call.fd >= 0)
        buffer_add_format(out, "(%d)", call.fd);
}

static void describe_call(struct buffer *out, const struct stall *stall)
{
    buffer_add(out, stall->is_idle ? " idle in " : " in ");
    call_sketch_format(out, stall->call);
    if (stall->library) {
        buffer_add_char(out, '@');
        wording_add_name(out, stall->library);
    }
    if (stall->subject) {
        buffer_add_char(out, ' ');
        wording_add_name(out, stall->subject);
    }
    if (stall->error)
        buffer_add_format(out, ": %s", phrase_errno(stall->error).text);
}

static void describe_gap(struct buffer *out, const struct stall *stall)
{
    buffer_add(out, stall->kind == STALL_ON_CPU ? " on CPU" : " off CPU");
    if (stall->call.name) {
        buffer_add(out, stall->next_call.name ? " between " : " after ");
        call_sketch_format(out, stall->call);
    }
    if (stall->next_call.name) {
        buffer_add(out, stall->call.name ? " and " : " before ");
        call_sketch_format(out, stall->next_call);
    }
    if (stall->queued_percent >= NOTABLE_QUEUEING)
        buffer_add_format(out, ", %u%% of it queued for a core", stall->queued_percent);
}

static void add_thread_name(struct buffer *name, const struct model_thread *thread)
{
    if (!thread->source->fact(thread->source, PHASE_EXIT, FACT_COMM, 0, name))
        buffer_add(name, thread->process->name);
}

void stall_write_text(struct buffer *out, const struct stall *stall, bool names_thread,
                      bool verbose)
{
    auto_buffer struct buffer description = {0}, name = {0};

    buffer_add(&description, phrase_duration(stall->duration).text);
    if (stall->kind == STALL_IN_CALL)
        describe_call(&description, stall);
    else
        describe_gap(&description, stall);
    if (!stall->is_over)
        buffer_add(&description, " (unfinished)");
    buffer_add_format(out, "%s  %-*s   ", phrase_time(stall->began).text, DESCRIPTION_WIDTH,
                      buffer_text(&description));
    wording_add_stack(out, stall->stack, verbose ? INT16_MAX : SHOWN_FRAMES);
    if (names_thread) {
        add_thread_name(&name, stall->thread);
        buffer_add(out, "  [");
        wording_add_name(out, buffer_text(&name));
        buffer_add_format(out, " %d]", stall->thread->tid);
    }
    buffer_add_char(out, '\n');
    if (stall->history)
        history_write(stall->history, out);
    if (stall->is_last_of_run)
        buffer_add(out, "              It does little but sleep there, so from now on that counts "
                        "as idle.\n");
}

static void add_sketch_member(struct buffer *out, const char *key, struct call_sketch call)
{
    json_add_key(out, key);
    if (!call.name) {
        buffer_add(out, "null");
        return;
    }
    buffer_add_char(out, '{');
    json_add_text_member(out, "name", call.name);
    if (call.fd >= 0)
        json_add_number_member(out, "fd", call.fd);
    buffer_add_char(out, '}');
}

static void add_call_members(struct json_writer *writer, struct buffer *out,
                             const struct stall *stall)
{
    json_add_bytes_member(writer, out, "name", stall->call.name);
    if (stall->library)
        json_add_bytes_member(writer, out, "lib", stall->library);
    if (stall->call.fd >= 0)
        json_add_number_member(out, "fd", stall->call.fd);
    json_add_bytes_member(writer, out, "subject", stall->subject);
    json_add_text_member(out, "errno", stall->error ? phrase_errno(stall->error).text : NULL);
    json_add_bool_member(out, "idle", stall->is_idle);
    if (stall->is_last_of_run)
        json_add_bool_member(out, "timer", true);
}

void stall_write_json(struct buffer *out, const struct stall *stall)
{
    static const char *const kinds[] = {
        [STALL_IN_CALL] = "call", [STALL_ON_CPU] = "cpu", [STALL_OFF_CPU] = "off_cpu"};
    auto_buffer struct buffer name = {0};
    struct json_writer writer = {0};

    add_thread_name(&name, stall->thread);
    json_begin_object(out, "stall");
    json_add_time_member(out, "time", stall->began);
    json_add_number_member(out, "pid", stall->thread->process->pid);
    json_add_number_member(out, "tid", stall->thread->tid);
    json_add_bytes_member(&writer, out, "comm", buffer_text(&name));
    json_add_text_member(out, "kind", kinds[stall->kind]);
    json_add_number_member(out, "duration_ns", stall->duration);
    json_add_bool_member(out, "finished", stall->is_over);
    if (stall->kind == STALL_IN_CALL) {
        add_call_members(&writer, out, stall);
    } else {
        add_sketch_member(out, "previous_call", stall->call);
        add_sketch_member(out, "next_call", stall->next_call);
        json_add_number_member(out, "queued_percent", stall->queued_percent);
    }
    json_add_stack_member(&writer, out, stall->stack);
    if (stall->history)
        history_write(stall->history, out);
    json_end_object(&writer, out);
    json_writer_free(&writer);
}
