#include "image/unwind_index.h"

#include <dwarf.h>

/* As every linker writes it. */
struct header {
    uint8_t version, table_encoding, count_encoding, entry_encoding;
    uint32_t table, count;
};

struct entry {
    int32_t start, description; /* from the header */
};

struct unwind_index unwind_index_locate(Elf *elf)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            return (struct unwind_index){segment.p_vaddr, segment.p_offset};
    return (struct unwind_index){0};
}

uint64_t unwind_index_find(struct unwind_index index, int fd, uint64_t address)
{
    struct header header;
    struct entry entry;
    uint64_t found = 0;

    if (index.address == 0 ||
        pread(fd, &header, sizeof header, (off_t)index.offset) != sizeof header ||
        header.count_encoding != DW_EH_PE_udata4 ||
        header.entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return 0;
    for (uint64_t low = 0, high = header.count; low < high;) {
        uint64_t middle = (low + high) / 2,
                 at = index.offset + sizeof header + middle * sizeof entry;

        if (pread(fd, &entry, sizeof entry, (off_t)at) != sizeof entry)
            return 0;

        uint64_t start = index.address + (uint64_t)(int64_t)entry.start;
        if (start <= address) {
            found = start;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return found;
}
