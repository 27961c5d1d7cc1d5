#include "output/json_event.h"

#include "desc/lookup.h"

#include <sys/wait.h>

void json_add_bytes_member(struct json_writer *writer, struct buffer *out, const char *key,
                           const char *text)
{
    json_add_value_member(writer, out, key,
                          text ? value_bytes(&writer->scratch, text, strlen(text)) : NULL);
}

/* Names stand for numbers that have none, so that the field stays a string. */
static void add_name_member(struct json_writer *writer, struct buffer *out, const char *key,
                            int number, const char *name)
{
    json_add_value_member(
        writer, out, key,
        number ? value_symbol(&writer->scratch, (uint64_t)number, name, VALUE_SIGNED) : NULL);
}

static void add_signal_member(struct json_writer *writer, struct buffer *out, const char *key,
                              int signal)
{
    add_name_member(writer, out, key, signal, signal_name((uint64_t)signal));
}

static const struct value *result_of(struct json_writer *writer, const struct call *call,
                                     const struct decoded_call *decoded)
{
    if (call->state != CALL_RETURNED || is_restart_error(call->error) || call->is_handler)
        return NULL;
    if (decoded->returns_address)
        return call->error ? NULL : value_address(&writer->scratch, decoded->result->number);
    if (call->error)
        return value_integer(&writer->scratch, (uint64_t)-1, VALUE_SIGNED);
    if (!call->library && decoded->result && decoded->result->kind != VALUE_INTEGER)
        return value_integer(&writer->scratch, extend(call->result, call->abi->word_size, false),
                             0);
    return decoded->result;
}

static const char *status_of(const struct call *call, const struct decoded_call *decoded)
{
    if (call->state == CALL_DETACHED)
        return "detached";
    if (call->state == CALL_UNFINISHED)
        return "unfinished";
    if (call->state == CALL_UNWOUND)
        return "unwound";
    if (is_restart_error(call->error))
        return "interrupted";
    return decoded->failed ? "failed" : "successful";
}

static void add_tampering(struct buffer *out, unsigned tampered)
{
    static const char *const names[] = {"result", "args", "timing"};

    json_open_array(out, "tampered");
    for (size_t bit = 0; bit < COUNT_OF(names); bit++) {
        if (tampered & 1U << bit) {
            json_add_separator(out);
            json_add_string(out, names[bit]);
        }
    }
    buffer_add_char(out, ']');
}

static struct value *text_or_null(struct arena *arena, const char *text)
{
    return text ? value_bytes(arena, text, strlen(text)) : value_address(arena, 0);
}

static struct value *frame_value(struct arena *arena, const struct stack_frame *frame)
{
    struct value *value = value_new(arena, VALUE_STRUCT);

    value_add(value, "pc", value_address(arena, frame->pc));
    value_add(value, "module", text_or_null(arena, frame->module));
    if (frame->module)
        value_add(value, "offset", value_integer(arena, frame->offset, 0));
    value_add(value, "function", text_or_null(arena, frame->function));
    if (frame->function)
        value_add(value, "function_offset", value_integer(arena, frame->function_offset, 0));
    if (frame->source) {
        value_add(value, "source", text_or_null(arena, frame->source));
        value_add(value, "line", value_integer(arena, frame->line, 0));
    }
    return value;
}

void json_add_named_stack_member(struct json_writer *writer, struct buffer *out, const char *key,
                                 const struct stack *stack)
{
    if (!stack)
        return;

    struct value *frames = value_new(&writer->scratch, VALUE_ARRAY);
    for (size_t i = 0; i < stack->count; i++)
        value_add(frames, NULL, frame_value(&writer->scratch, &stack->frames[i]));
    frames->traits = stack->end == STACK_COMPLETE ? 0 : VALUE_TRUNCATED;
    json_add_value_member(writer, out, key, frames);
}

void json_add_stack_member(struct json_writer *writer, struct buffer *out,
                           const struct stack *stack)
{
    json_add_named_stack_member(writer, out, "stack", stack);
}

void json_add_call_members(struct json_writer *writer, struct buffer *out, const struct call *call,
                           const struct decoded_call *decoded)
{
    json_add_value_member(writer, out, "args",
                          call->desc || !call->library ? decoded->arguments : NULL);
    json_add_value_member(writer, out, "ret", result_of(writer, call, decoded));
    if (decoded->note) {
        decoded->note->traits |= VALUE_VARIES;
        json_add_value_member(writer, out, "note", decoded->note);
    }
    add_name_member(writer, out, "errno", decoded->error,
                    decoded->error ? errno_name((uint64_t)decoded->error) : NULL);
    json_add_text_member(out, "status", status_of(call, decoded));
    if (call->tampered)
        add_tampering(out, call->tampered);
    json_add_known_member(out, "duration_ns", call->ended - call->began,
                          call->state == CALL_RETURNED);
    json_add_stack_member(writer, out, call->stack);
}

void json_add_exit_members(struct json_writer *writer, struct buffer *out, int status)
{
    json_add_known_member(out, "code", WEXITSTATUS(status), WIFEXITED(status));
    add_signal_member(writer, out, "signal", WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    json_add_bool_member(out, "core_dumped", WIFSIGNALED(status) && WCOREDUMP(status));
}

void json_add_outcome_members(struct json_writer *writer, struct buffer *out, bool has_exited,
                              int wait_status)
{
    json_add_bool_member(out, "running", !has_exited);
    if (has_exited) {
        json_add_exit_members(writer, out, wait_status);
        return;
    }
    json_add_text_member(out, "code", NULL);
    json_add_text_member(out, "signal", NULL);
    json_add_bool_member(out, "core_dumped", false);
}

void json_add_command_member(struct json_writer *writer, struct buffer *out, const char *key,
                             const struct buffer *arguments)
{
    struct value *list = value_new(&writer->scratch, VALUE_ARRAY);

    for (size_t at = 0, length; at < arguments->length; at += length + 1) {
        length = strlen(arguments->bytes + at);
        value_add(list, NULL, value_bytes(&writer->scratch, arguments->bytes + at, length));
    }
    json_add_value_member(writer, out, key, list);
}

void json_add_event_members(struct json_writer *writer, struct buffer *out,
                            const struct event *event, const struct decode_options *decoding)
{
    static const char *const causes[] = {[START_LAUNCHED] = "launched",
                                         [START_ATTACHED] = "attached",
                                         [START_SIBLING] = "attached",
                                         [START_CREATED] = "created"};

    if (event->kind == EVENT_START) {
        json_add_text_member(out, "cause", causes[event->start.cause]);
    } else if (event->kind == EVENT_SIGNAL) {
        add_signal_member(writer, out, "name", event->signal->si_signo);
        json_add_value_member(
            writer, out, "siginfo",
            decode_signal(&writer->scratch, decoding, event->signal, event->thread->source));
    } else if (event->kind == EVENT_STOP) {
        add_signal_member(writer, out, "name", event->stop_signal);
    } else if (event->kind == EVENT_EXEC) {
        json_add_bytes_member(writer, out, "path", event->exec.path);
        json_add_number_member(out, "former_tid", event->exec.former_tid);
    } else if (event->kind == EVENT_EXIT) {
        json_add_exit_members(writer, out, event->wait_status);
    }
    json_add_stack_member(writer, out, event->stack);
}
