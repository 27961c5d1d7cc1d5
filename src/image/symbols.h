/* All the functions that a file has names for. Addresses are those that it was linked for. */
#ifndef IMAGE_SYMBOLS_H
#define IMAGE_SYMBOLS_H

#include "image/image.h"

/* By address; at one address, the best known name first. */
typedef VECTOR(struct symbol) symbol_list;

/* A zeroed table is empty. */
struct symbols {
    bool wants_variables; /* set before reading */
    symbol_list functions, variables;
    struct symbol errno_variable; /* of a static C library; no name if there is none */
    struct arena arena;
};

/* Takes the image's exports, and the full table of its file or of that file's debug file. fd is
 * the file, which the thread has mapped from path. The image must outlast the table. An error
 * means damage, and leaves the table with what could be read. */
struct error *symbols_read(struct symbols *symbols, const struct image *image, int fd, pid_t tid,
                           const char *path) MUST_CHECK;
void symbols_free(struct symbols *symbols);

/* The function whose extent holds the address, or NULL. One with no size holds only its start. */
const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);
const struct symbol *symbols_find_variable(const struct symbols *symbols, uint64_t address);

#endif
