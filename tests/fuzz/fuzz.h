/* What the fuzz targets share: taking an input apart, and checking what comes out. */
#ifndef FUZZ_H
#define FUZZ_H

#include "base/buffer.h"
#include "base/error.h"
#include "desc/desc.h"

/* The id of every imagined thread. The kernel gives out none so high. */
enum { NO_SUCH_TASK = 5000000 };

/* The part of an input that has not been taken yet. */
struct input {
    const uint8_t *bytes;
    size_t size;
};

/* Each target defines this. */
void fuzz(struct input input);

/* Zeros make up for what an input lacks. */
void take_bytes(struct input *input, void *bytes, size_t size);
uint64_t take_number(struct input *input, size_t size);
const struct abi *take_abi(struct input *input);

#define TAKE_ONE_OF(input, array) ((array)[take_number(input, 1) % COUNT_OF(array)])

/* Up to size bytes, as an input of their own. */
struct input take_part(struct input *input, size_t size);

/* Up to the next NUL, for the caller to free. */
char *take_string(struct input *input);

/* A file in memory. A zeroed one is made when it is first filled. */
struct memory_file {
    int fd;
    char path[32];
};

void memory_file_fill(struct memory_file *file, struct input contents);
void memory_file_read(const struct memory_file *file, struct buffer *out);

/* Each check ends the run if it fails. */
#define CHECK(condition) ((condition) ? (void)0 : fail("it is not so that " #condition, NULL))

_Noreturn void fail(const char *fault, const struct buffer *evidence);

/* Frees the error, which must say something. Returns whether there was one. */
bool refused(struct error *error);

/* For a callback that warns. */
static inline void check_warning(void *context UNUSED, const char *message)
{
    CHECK(*message);
}

/* Nothing that a terminal would act on, but for tabs and the ends of lines. */
void check_text(const struct buffer *text);

/* One object a line, by the letter of RFC 8259, with no key twice. */
void check_json_lines(const struct buffer *text);

#endif
