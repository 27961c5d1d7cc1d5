/* .eh_frame_hdr, which lists where every function with an unwind table starts, named or not. */
#ifndef IMAGE_UNWIND_INDEX_H
#define IMAGE_UNWIND_INDEX_H

#include "base/base.h"

#include <gelf.h>

/* All zero if the file has none. */
struct unwind_index {
    uint64_t address, offset;
};

struct unwind_index unwind_index_locate(Elf *elf);

/* The last start at or before the address, or 0. Both are as the file was linked. */
uint64_t unwind_index_find(struct unwind_index index, int fd, uint64_t address);

#endif
