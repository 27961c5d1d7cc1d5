/* What an ELF file tells the dynamic loader. It all comes from PT_DYNAMIC, so a file needs no
 * section headers. Addresses are those that the file was linked for. */
#ifndef IMAGE_IMAGE_H
#define IMAGE_IMAGE_H

#include "arch/code.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"

struct segment {
    uint64_t address, size, offset, file_size;
    bool executable;
};

struct symbol {
    const char *name;
    uint64_t address, size;
    bool is_function, is_ifunc, is_local, is_weak;
    bool is_variable; /* and not thread-local */
};

struct got_entry {
    const char *name; /* "" if it is for something of the file's own */
    uint64_t address;
    enum got_use use;
    uint64_t addend; /* the resolver of GOT_IFUNC; the variable of GOT_THREAD_OFFSET */
    bool is_import;  /* this file does not define it */
};

struct image {
    const struct abi *abi;
    const char *soname; /* NULL if none */
    uint64_t entry;
    uint64_t dynamic;       /* 0 if it is static */
    uint64_t debug_pointer; /* where the loader stores the address of its r_debug, or 0 */
    uint64_t plt_got;
    uint64_t tls_size, tls_alignment; /* of its thread-local variables */
    VECTOR(struct segment) segments;
    VECTOR(struct symbol) exports; /* sorted by name */
    VECTOR(struct got_entry) got;  /* sorted by name */
    struct arena arena;
    size_t references;
};

/* A damaged file gives an error, or fewer symbols. The image starts with one reference. */
struct error *image_read(int fd, struct image **image) MUST_CHECK;

/* The same in a fraction of the time, for naming addresses: nothing can be looked up by name. */
struct error *image_read_outline(int fd, struct image **image) MUST_CHECK;

void image_release(struct image *image);

/* The first with this name, or NULL. */
const struct symbol *image_export(const struct image *image, const char *name);
const struct got_entry *image_got_entry(const struct image *image, const char *name);

#endif
