/* Tells the code of the program and its libraries from any other. */
#ifndef OWN_CODE_H
#define OWN_CODE_H

#include <link.h>
#include <stdint.h>

enum { MAX_SEGMENTS = 32 };

static struct {
    uintptr_t start, size;
} own_code[MAX_SEGMENTS];

static int add_own_code(struct dl_phdr_info *object, size_t size, void *count)
{
    for (int i = 0; i < object->dlpi_phnum && *(int *)count < MAX_SEGMENTS; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        own_code[*(int *)count].start = object->dlpi_addr + segment->p_vaddr;
        own_code[(*(int *)count)++].size = segment->p_memsz;
    }
    return 0;
}

static inline void find_own_code(void)
{
    dl_iterate_phdr(add_own_code, &(int){0});
}

static inline int is_own_code(uintptr_t pc)
{
    for (int i = 0; i < MAX_SEGMENTS; i++)
        if (pc - own_code[i].start < own_code[i].size)
            return 1;
    return 0;
}

#endif
