/* The members that the JSON of several reports has. */
#include "report/wording.h"

void json_begin_object(struct buffer *out, const char *type)
{
    buffer_add_char(out, '{');
    json_add_text_member(out, "type", type);
}

void json_add_bool_member(struct buffer *out, const char *key, bool value)
{
    json_add_key(out, key);
    buffer_add(out, value ? "true" : "false");
}

void json_add_time_member(struct buffer *out, const char *key, nanoseconds moment)
{
    json_add_key(out, key);
    json_add_time(out, clock_to_wall(moment));
}

void json_end_object(struct json_writer *writer, struct buffer *out)
{
    json_add_side_tables(writer, out);
    buffer_add(out, "}\n");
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

void json_add_known_member(struct buffer *out, const char *key, int64_t number, bool is_known)
{
    if (is_known)
        json_add_number_member(out, key, number);
    else
        json_add_text_member(out, key, NULL);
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
