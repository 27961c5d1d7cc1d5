/* Opens a program's file with libelf. */
#ifndef IMAGE_ELF_FILE_H
#define IMAGE_ELF_FILE_H

#include <gelf.h>
#include <stddef.h>

/* Read, not mapped: the program could truncate the file under us. libelf's functions accept the
 * NULL of a failure. */
static inline Elf *elf_file_begin(int fd)
{
    elf_version(EV_CURRENT);
    return elf_begin(fd, ELF_C_READ, NULL);
}

static inline void cleanup_elf(Elf **elf)
{
    elf_end(*elf);
}

#define auto_elf __attribute__((cleanup(cleanup_elf)))

#endif
