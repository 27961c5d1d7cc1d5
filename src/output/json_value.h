/* Writes values as JSON in which each field keeps one type.
 *
 * What does not fit that type goes into side tables at the end of the event, keyed by the path of
 * the field, such as "args.iov.0.iov_base". docs/json.md describes them. */
#ifndef OUTPUT_JSON_VALUE_H
#define OUTPUT_JSON_VALUE_H

#include "decode/value.h"
#include "output/json_syntax.h"

enum side_table {
    SIDE_TRUNCATED,
    SIDE_HEX,
    SIDE_EXACT,
    SIDE_UNREAD,
    SIDE_BEFORE,
    SIDE_PARSED,
    SIDE_FD_PATHS,
    SIDE_FD_DETAILS,
    SIDE_PIDS,
    SIDE_TABLES,
};

/* A zeroed writer is ready. */
struct json_writer {
    const struct json_step *step; /* the last of the path to the value that is being written */
    struct buffer text;           /* of a path or a term, on its way to becoming a string */
    struct buffer sides[SIDE_TABLES];
    struct arena scratch; /* for values that are made only to be written */
};

/* Adds a member to the event's object. A NULL value is null. */
void json_add_value_member(struct json_writer *writer, struct buffer *out, const char *key,
                           const struct value *value);

/* Adds the side tables that have entries, and empties them and the scratch arena. */
void json_add_side_tables(struct json_writer *writer, struct buffer *out);
/* The same, and ends the line. */
void json_end_object(struct json_writer *writer, struct buffer *out);

void json_writer_free(struct json_writer *writer);

#endif
