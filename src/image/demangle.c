#include "image/demangle.h"

#include "base/buffer.h"

#define LIBIBERTY_H /* the rest of that library, whose allocators have the names of ours */
#include <libiberty/demangle.h>
#include <setjmp.h>

/* Back-references let a short name stand for one of any length. */
enum { MAX_LENGTH = 16 << 10 };

struct output {
    struct buffer text;
    jmp_buf too_long;
};

/* These demanglers allocate only on the stack, so they can be left by a jump. Rust's does allocate
 * for a name in Punycode, and such a piece is lost if it is the one that goes over. */
static void collect(const char *piece, size_t length, void *context)
{
    struct output *output = context;

    if (output->text.length + length > MAX_LENGTH)
        longjmp(output->too_long, 1);
    buffer_add_bytes(&output->text, piece, length);
}

/* Rust's older names are also valid in C++, so it goes first. */
static bool run_demanglers(const char *name, int options, struct output *output)
{
    if (setjmp(output->too_long) != 0)
        return false;
    if (rust_demangle_callback(name, options, collect, output))
        return true;
    output->text.length = 0;
    return cplus_demangle_v3_callback(name, options, collect, output);
}

char *demangle(const char *name, bool with_parameters)
{
    struct output output = {0};

    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return NULL;
    if (run_demanglers(name, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0), &output))
        return buffer_text(&output.text);
    buffer_free(&output.text);
    return NULL;
}
