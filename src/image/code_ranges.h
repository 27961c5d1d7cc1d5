/* Which of some DWARF entries, such as units or functions, has the code at an address. */
#ifndef IMAGE_CODE_RANGES_H
#define IMAGE_CODE_RANGES_H

#include "base/vector.h"

#include <elfutils/libdw.h>

struct code_range {
    uint64_t start, end;
    Dwarf_Off entry;
};

/* A zeroed one is empty. */
struct code_ranges {
    VECTOR(struct code_range) kept;
    size_t seen;
};

void code_ranges_add(struct code_ranges *ranges, Dwarf_Die *entry);

/* After the last addition, and before a search. */
void code_ranges_sort(struct code_ranges *ranges);
bool code_ranges_find(const struct code_ranges *ranges, Dwarf *dwarf, uint64_t address,
                      Dwarf_Die *entry);

#endif
