/* The members that describe a call or another event, in every output that is JSON. The object that
 * they join must end with json_add_side_tables. */
#ifndef OUTPUT_JSON_EVENT_H
#define OUTPUT_JSON_EVENT_H

#include "decode/decode.h"
#include "output/json_value.h"

/* Text from the program, of which a side table keeps what is not UTF-8. NULL is null. */
void json_add_bytes_member(struct json_writer *writer, struct buffer *out, const char *key,
                           const char *text);

/* Nothing, if it is NULL. */
void json_add_stack_member(struct json_writer *writer, struct buffer *out,
                           const struct stack *stack);
void json_add_named_stack_member(struct json_writer *writer, struct buffer *out, const char *key,
                                 const struct stack *stack);

/* Of a call that has ended: its arguments, result, duration and stack. */
void json_add_call_members(struct json_writer *writer, struct buffer *out, const struct call *call,
                           const struct decoded_call *decoded);
void json_add_exit_members(struct json_writer *writer, struct buffer *out, int status);

/* An array of the arguments, which each end with a NUL. */
void json_add_command_member(struct json_writer *writer, struct buffer *out, const char *key,
                             const struct buffer *arguments);

/* "running", and the members of an exit. */
void json_add_outcome_members(struct json_writer *writer, struct buffer *out, bool has_exited,
                              int wait_status);

/* What is particular to an event that is not of a call. */
void json_add_event_members(struct json_writer *writer, struct buffer *out,
                            const struct event *event, const struct decode_options *decoding);

#endif
