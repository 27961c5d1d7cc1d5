#include "report/slow/history.h"

#include "output/json_event.h"
#include "output/text_value.h"
#include "report/wording.h"

#include <errno.h>

struct entry {
    nanoseconds began, duration;
    struct buffer text;
    size_t result_at; /* in the text */
};

struct history {
    bool json;
    struct json_writer writer;
    size_t capacity; /* the draft included */
    uint64_t committed;
    struct entry entries[];
};

struct history *history_new(size_t length, bool json)
{
    struct history *history = xcalloc(1, sizeof *history + (length + 1) * sizeof(struct entry));

    history->json = json;
    history->capacity = length + 1;
    return history;
}

void history_free(struct history *history)
{
    if (!history)
        return;
    for (size_t i = 0; i < history->capacity; i++)
        buffer_free(&history->entries[i].text);
    json_writer_free(&history->writer);
    free(history);
}

static void add_call(struct history *history, struct buffer *out, const struct model_call *call)
{
    if (history->json) {
        json_add_bytes_member(&history->writer, out, "name", call->call->name);
        json_add_value_member(&history->writer, out, "args", call->decoded->arguments);
        json_add_side_tables(&history->writer, out);
        return;
    }
    wording_add_name(out, call->call->name);
    buffer_add_char(out, '(');
    text_add_arguments(out, &(struct text_style){0}, call->decoded->arguments, true,
                       &(struct text_progress){0});
    buffer_add_char(out, ')');
}

static void add_json_result(struct buffer *out, const struct model_call *call, int error)
{
    const struct decoded_call *decoded = call->decoded;

    if (call->call->error)
        json_add_number_member(out, "ret", -1);
    else if (!decoded->result || decoded->result->kind == VALUE_FLOAT)
        json_add_text_member(out, "ret", NULL);
    else if (!decoded->returns_address && decoded->result->kind == VALUE_INTEGER)
        json_add_number_member(out, "ret", (int64_t)decoded->result->number);
    else {
        json_add_address_member(out, "ret", call->call->result);
    }
    json_add_text_member(out, "errno", error ? phrase_errno(error).text : NULL);
}

static void add_text_result(struct buffer *out, const struct model_call *call, int error)
{
    buffer_add(out, " = ");
    if (call->decoded->result)
        text_add_value(out, &(struct text_style){0}, call->decoded->result);
    else
        buffer_add(out, call->call->error ? "-1" : "<void>");
    if (error)
        buffer_add_format(out, " %s", phrase_errno(error).text);
}

void history_draft(struct history *history, const struct model_call *call, bool resumes)
{
    struct entry *draft = &history->entries[history->committed % history->capacity];
    int error = is_restart_error(call->decoded->error) ? EINTR : call->decoded->error;

    draft->text.length = resumes ? draft->result_at : 0;
    if (!resumes)
        add_call(history, &draft->text, call);
    draft->result_at = draft->text.length;
    if (history->json)
        add_json_result(&draft->text, call, error);
    else
        add_text_result(&draft->text, call, error);
}

void history_commit(struct history *history, nanoseconds began, nanoseconds ended)
{
    struct entry *draft = &history->entries[history->committed++ % history->capacity];

    draft->began = began;
    draft->duration = MAX(ended - began, 0);
}

static void write_entry(struct buffer *out, const struct entry *entry, bool json)
{
    if (!json) {
        buffer_add_format(out, "  %s  ", phrase_time(entry->began).text);
        buffer_add_bytes(out, entry->text.bytes, entry->text.length);
        buffer_add_format(out, " <%s>\n", phrase_duration(entry->duration).text);
        return;
    }
    json_open_element(out);
    buffer_add_bytes(out, entry->text.bytes, entry->text.length);
    json_add_time_member(out, "time", entry->began);
    json_add_number_member(out, "duration_ns", entry->duration);
    buffer_add_char(out, '}');
}

void history_write(const struct history *history, struct buffer *out)
{
    uint64_t count = MIN(history->committed, history->capacity - 1);

    if (history->json) {
        json_open_array(out, "context");
    }
    for (uint64_t i = history->committed - count; i < history->committed; i++)
        write_entry(out, &history->entries[i % history->capacity], history->json);
    if (history->json)
        buffer_add_char(out, ']');
}
