#include "image/elf_file.h"

#include "base/exhaustion.h"

#include <errno.h>
#include <string.h>

/* A count that does not fit the file's header is in that of its first section. libelf allocates
 * for all of them as it begins. */
static bool has_too_many_headers(int fd)
{
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } file = {0};
    union {
        Elf32_Shdr narrow;
        Elf64_Shdr wide;
    } first = {0};

    if (pread(fd, &file, sizeof file, 0) <= 0)
        return false;

#define FIELD(header, name) \
    (file.wide.e_ident[EI_CLASS] == ELFCLASS64 ? (header).wide.name : (header).narrow.name)
    if (FIELD(file, e_shoff) == 0 || (FIELD(file, e_shnum) != 0 && FIELD(file, e_phnum) != PN_XNUM))
        return false;
    return file.wide.e_ident[EI_DATA] != ELFDATA2LSB ||
           (pread(fd, &first, sizeof first, (off_t)FIELD(file, e_shoff)) > 0 &&
            MAX(FIELD(first, sh_size), FIELD(first, sh_info)) > MAX_ELF_HEADERS);
#undef FIELD
}

Elf *elf_file_begin(int fd)
{
    elf_version(EV_CURRENT);

    Elf *elf = has_too_many_headers(fd) ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    GElf_Shdr header;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_size > MAX_ELF_TABLE_SIZE) {
            header.sh_offset = gelf_getclass(elf) == ELFCLASS64 ? INT64_MAX : UINT32_MAX;
            gelf_update_shdr(section, &header);
        }
    return elf;
}

Elf_Data *elf_file_data(Elf_Scn *section)
{
    for (;;) {
        errno = 0;

        Elf_Data *data = elf_getdata(section, NULL);
        if (data || errno != ENOMEM)
            return data;
        exhaustion_meet();
    }
}

const char *elf_file_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names = 0;

    elf_getshdrstrndx(elf, &names);
    return elf_strptr(elf, names, header->sh_name) ?: "";
}

Elf_Scn *elf_file_next_section(Elf *elf, Elf_Scn *section, const char *name)
{
    GElf_Shdr header;

    while ((section = elf_nextscn(elf, section)))
        if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
            strcmp(elf_file_section_name(elf, &header), name) == 0)
            break;
    return section;
}
