/* Opens a program's file with libelf. */
#ifndef IMAGE_ELF_FILE_H
#define IMAGE_ELF_FILE_H

#include "base/base.h"

#include <gelf.h>

/* libelf reads a table whole, and in a sparse file one of any size costs the program nothing. */
#define MAX_ELF_TABLE_SIZE (UINT64_C(2) << 30)

enum { MAX_ELF_HEADERS = 1 << 20 }; /* of sections, or of segments */

/* Read, not mapped: the program could truncate the file under us. libelf's functions accept the
 * NULL of a failure, which is also what too many headers give. A section that is too large seems to
 * lie beyond the end of the file. */
Elf *elf_file_begin(int fd);

/* The next section with this name and some contents, after the one given or from the start. */
Elf_Scn *elf_file_next_section(Elf *elf, Elf_Scn *section, const char *name);

/* NULL if it is damaged, but never for want of memory. */
Elf_Data *elf_file_data(Elf_Scn *section);

/* "" if it has none. */
const char *elf_file_section_name(Elf *elf, const GElf_Shdr *header);

static inline void cleanup_elf(Elf **elf)
{
    elf_end(*elf);
}

#define auto_elf __attribute__((cleanup(cleanup_elf)))

#endif
