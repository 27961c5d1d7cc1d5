/* An ELF file: its dynamic data, symbols and notes, and the unwinding of stacks in its code. */
#include "tests/fuzz/binary.h"

static void check_lookups(const struct binary *binary)
{
    const struct image *image = binary->image;

    vector_each(symbol, &image->exports)
        CHECK(image_export(image, symbol->name) <= symbol);
    vector_each(entry, &image->got)
        CHECK(image_got_entry(image, entry->name) != NULL);
    vector_each(variable, &binary->symbols.variables)
        symbols_find_variable(&binary->symbols, variable->address + variable->size / 2);
}

void fuzz(struct input input)
{
    struct binary binary;

    if (!binary_open(&binary, input))
        return;
    check_lookups(&binary);
    binary_unwind(&binary, (struct unwinder_options){.frame_limit = 4,
                                                     .tries_frame_pointers = input.size % 2});
    binary_close(&binary);
}
