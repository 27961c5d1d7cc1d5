/* An input as the one file that an imagined process has mapped. */
#ifndef FUZZ_BINARY_H
#define FUZZ_BINARY_H

#include "fuzz.h"
#include "image/symbols.h"
#include "stack/unwinder.h"

enum { BINARY_AT = 0x400000, MAX_FUNCTIONS_TRIED = 12 };

struct binary {
    struct process_view view;
    struct maps maps;
    struct input bytes;
    struct image *image;
    struct symbols symbols; /* of its first functions */
};

/* Fails, with nothing to close, unless it is an ELF file for a known ABI. */
bool binary_open(struct binary *binary, struct input bytes);
void binary_close(struct binary *binary);

/* From the middle of each function. */
void binary_unwind(const struct binary *binary, struct unwinder_options options);

#endif
