/* The DWARF of a program's file. libdw maps nothing here, and opens no path by itself, as long as
 * it is not asked for the split unit of a skeleton. */
#ifndef IMAGE_DWARF_FILE_H
#define IMAGE_DWARF_FILE_H

#include "base/error.h"
#include "base/map.h"
#include "image/code_ranges.h"

/* A zeroed one has no DWARF. */
struct dwarf_file {
    Dwarf *dwarf;
    Dwarf *alternate; /* what dwz moved out of it, if that was found */
    struct code_ranges units;
    bool has_units;
    struct map functions; /* the code_ranges of those units that have been searched, by offset */
};

/* fd is an ELF file that the thread has mapped from path. Reads all of its DWARF, or else its debug
 * file's, if that has the section .debug_NAME. An error means damage. No descriptor is kept. */
struct error *dwarf_file_open(struct dwarf_file *file, int fd, pid_t tid, const char *path,
                              const char *name) MUST_CHECK;
void dwarf_file_close(struct dwarf_file *file);

/* The unit whose code holds the address that the file was linked for. */
bool dwarf_file_find_unit(struct dwarf_file *file, uint64_t address, Dwarf_Die *unit);

#endif
