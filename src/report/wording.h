/* How reports put times, sizes and names. Whatever came from a program stays text. */
#ifndef REPORT_WORDING_H
#define REPORT_WORDING_H

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"
#include "output/json_event.h"
#include "report/wording_socket.h"
#include "report/wording_stack.h"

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

/* Printable UTF-8 is kept. Anything else, and what could reorder or end a line, is escaped. */
void wording_add_bytes(struct buffer *out, const char *bytes, size_t length);
void wording_add_name(struct buffer *out, const char *name);

/* Arguments that each end with a NUL, quoted as a shell needs. */
void wording_add_command(struct buffer *out, const char *arguments, size_t length);

#endif
