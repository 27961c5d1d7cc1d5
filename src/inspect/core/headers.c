#include "inspect/core/headers.h"

#include <elf.h>

/* The two classes have the same fields, in different sizes and order. */
#define ADD_STRUCT(out, is_wide, name, ...)                                                \
    ((is_wide) ? buffer_add_bytes(out, &(Elf64_##name){__VA_ARGS__}, sizeof(Elf64_##name)) \
               : buffer_add_bytes(out, &(Elf32_##name){__VA_ARGS__}, sizeof(Elf32_##name)))

#define SIZE_OF(is_wide, name) ((is_wide) ? sizeof(Elf64_##name) : sizeof(Elf32_##name))

/* A count of segments that its field cannot hold is in a section header. */
static void add_file_header(struct buffer *out, const struct abi *abi, size_t count)
{
    bool is_wide = abi->word_size == sizeof(uint64_t), overflows = count >= PN_XNUM;
    size_t size = SIZE_OF(is_wide, Ehdr), section_size = overflows ? SIZE_OF(is_wide, Shdr) : 0;

    ADD_STRUCT(out, is_wide, Ehdr,
               .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, is_wide ? ELFCLASS64 : ELFCLASS32,
                           ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_CORE, .e_machine = abi->elf_machine, .e_version = EV_CURRENT,
               .e_ehsize = size, .e_phoff = size + section_size,
               .e_phentsize = SIZE_OF(is_wide, Phdr), .e_phnum = MIN(count, PN_XNUM),
               .e_shoff = overflows ? size : 0, .e_shentsize = section_size, .e_shnum = overflows);
    if (overflows)
        ADD_STRUCT(out, is_wide, Shdr, .sh_size = 1, .sh_info = count);
}

struct buffer core_headers(const struct abi *abi, const struct core_plan *plan,
                           const struct buffer *notes)
{
    bool is_wide = abi->word_size == sizeof(uint64_t);
    size_t count = plan->segments.count + 1, page_size = (size_t)getpagesize();
    struct buffer out = {0};

    add_file_header(&out, abi, count);

    uint64_t notes_at = out.length + count * SIZE_OF(is_wide, Phdr);
    uint64_t memory_at = align_up(notes_at + notes->length, page_size);
    ADD_STRUCT(&out, is_wide, Phdr, .p_type = PT_NOTE, .p_offset = notes_at,
               .p_filesz = notes->length, .p_align = sizeof(uint32_t));
    vector_each(segment, &plan->segments) {
        const struct mapping *mapping = segment->mapping;
        ADD_STRUCT(&out, is_wide, Phdr, .p_type = PT_LOAD,
                   .p_flags = mapping->readable * PF_R | mapping->writable * PF_W |
                              mapping->executable * PF_X,
                   .p_offset = memory_at + segment->offset, .p_vaddr = segment->extent.start,
                   .p_filesz = segment->stored,
                   .p_memsz = segment->extent.end - segment->extent.start, .p_align = page_size);
    }
    buffer_add_bytes(&out, notes->bytes, notes->length);
    buffer_add_repeated(&out, '\0', memory_at - out.length);
    return out;
}
