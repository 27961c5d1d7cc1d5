/* How reports put things, in text and in JSON. Whatever came from a program stays text. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "model/model.h"
#include "output/json_event.h"

/* A short text that needs no freeing. */
struct phrase {
    char text[24];
};

struct phrase phrase(const char *format, ...) PRINTF_LIKE(1);

/* To three digits at most: "850 us", "80 ms", "1.52 s", "2m 05s", "3h 20m", "4d 02h". */
struct phrase phrase_duration(nanoseconds time);

/* In powers of 1000: "832 B", "65.5 KB". */
struct phrase phrase_bytes(uint64_t bytes);

/* The local time of day at a moment of clock_now: "11:21:41.083". */
struct phrase phrase_time(nanoseconds moment);

/* "ENOENT" and "SIGSEGV", or the number if it has no name. */
struct phrase phrase_errno(int error);
struct phrase phrase_signal(int signal);

/* "exit 1", "killed by SIGKILL", or "running". */
struct phrase phrase_outcome(bool has_exited, int wait_status);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Printable UTF-8 is kept. Anything else, and what could reorder or end a line, is escaped. */
void wording_add_bytes(struct buffer *out, const char *bytes, size_t length);
void wording_add_name(struct buffer *out, const char *name);

/* Arguments that each end with a NUL, quoted as a shell needs. */
void wording_add_command(struct buffer *out, const char *arguments, size_t length);

/* "127.0.0.1:80", "[::1]:80", "/run/app.sock" or "@name", not yet escaped. Adds nothing, and
 * returns false, for one that names nothing. */
bool socket_address_format(struct buffer *out, const struct socket_address *address);

/* The same without the port; and that, or 0. */
bool socket_address_format_host(struct buffer *out, const struct socket_address *address);
unsigned socket_address_port(const struct socket_address *address);

/* A path, "TCP to 10.0.0.1:80" and the like, not yet escaped. */
void open_file_format(struct buffer *out, const struct open_file *file);

/* Whether it is of the C library or the loader. */
bool frame_is_in_runtime(const struct stack_frame *frame);

/* Where the program's own frames end. Below them are the C library's, and perhaps _start. */
size_t stack_own_end(const struct stack *stack);

/* "flush_log spike.c:15", or "app+0x1189". */
void wording_add_frame(struct buffer *out, const struct stack_frame *frame, bool with_line);

/* "flush_log spike.c:15 < main": up to this many frames, without the C library's at either end. */
void wording_add_stack(struct buffer *out, const struct stack *stack, size_t frames);

/* A copy that outlasts its event, for free. Accepts NULL. */
struct stack *stack_copy(const struct stack *stack);

/* Begins a line: {"type":"TYPE" */
void json_begin_object(struct buffer *out, const char *type);
void json_add_bool_member(struct buffer *out, const char *key, bool value);
void json_add_time_member(struct buffer *out, const char *key, nanoseconds moment);

/* The number, or null. */
void json_add_known_member(struct buffer *out, const char *key, int64_t number, bool is_known);

/* Adds the side tables, and ends the line. */
void json_end_object(struct json_writer *writer, struct buffer *out);

/* An array of the arguments, which each end with a NUL. */
void json_add_command_member(struct json_writer *writer, struct buffer *out, const char *key,
                             const struct buffer *arguments);

/* "running", and the members of an exit. */
void json_add_outcome_members(struct json_writer *writer, struct buffer *out, bool has_exited,
                              int wait_status);

#endif
