#include "inspect/loaded.h"

#include "image/elf_file.h"

bool loaded_file_read(struct snapshot *snapshot, const struct mapping *mapping,
                      struct loaded_file *file)
{
    _Alignas(GElf_Ehdr) char page[MIN_PAGE_SIZE];
    GElf_Ehdr header;
    GElf_Phdr segment;

    *file = (struct loaded_file){.start = mapping->start};
    if (mapping->offset != 0 || !snapshot_read(snapshot, mapping->start, page, sizeof page))
        return false;
    elf_version(EV_CURRENT);
    auto_elf Elf *elf = elf_memory(page, sizeof page);
    if (!gelf_getehdr(elf, &header) || (header.e_type != ET_EXEC && header.e_type != ET_DYN))
        return false;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_TLS)
            file->thread_local_size = align_up(segment.p_memsz, segment.p_align ?: 1);
        if (segment.p_type != PT_LOAD)
            continue;
        if (file->segments.count == 0)
            file->bias = mapping->start - (segment.p_vaddr - segment.p_offset);
        file->end = MAX(file->end, file->bias + segment.p_vaddr + segment.p_memsz);
        vector_push(&file->segments, segment);
    }
    return file->segments.count > 0;
}
