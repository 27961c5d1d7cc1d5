/* The functions that a compiler has inlined at an address. */
#ifndef IMAGE_INLINES_H
#define IMAGE_INLINES_H

#include "image/dwarf_file.h"

/* The strings last as long as the file. */
struct inlined_call {
    const char *function; /* mangled, where DWARF has such a name */
    const char *source;   /* of the call; NULL if unknown */
    unsigned line;
};

typedef VECTOR(struct inlined_call) inlined_calls;

/* Outermost first, for the caller to free. The address is one that the file was linked for. */
inlined_calls dwarf_file_inlined_calls(struct dwarf_file *file, uint64_t address);

#endif
