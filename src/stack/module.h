/* What one ELF file says about the code in it. Each part is read when it is first needed, through
 * whichever thread then has the file mapped. The file never stays open, since that would keep the
 * program from unmounting a file system. */
#ifndef STACK_MODULE_H
#define STACK_MODULE_H

#include "base/error.h"
#include "image/inlines.h"
#include "stack/mapped_file.h"
#include "stack/recipe.h"

/* How a thread came to have its program counter. */
enum arrival {
    ARRIVED_ANYWHERE,  /* it was interrupted there */
    ARRIVED_AT_ENTRY,  /* it has just called the function there */
    ARRIVED_BY_RETURN, /* it will go on there, after a call or a syscall */
    ARRIVAL_COUNT,
};

/* What is to be found out about a place, beyond the name of its function. */
struct site_details {
    bool sources;    /* the file and line */
    bool inlines;    /* the functions that were inlined there, where there is DWARF */
    bool bare_names; /* C++ functions go without their parameters */
};

/* A place in the code. It lasts as long as its module. */
struct site {
    const struct recipe *recipe; /* NULL if its caller cannot be found */
    int64_t to_index; /* from here to the .eh_frame_hdr of the recipe's table; 0 if none */
    bool follows_call;
    const char *function, *source;            /* NULL if unknown */
    uint64_t function_offset, function_start; /* as in a frame */
    unsigned line;
    const struct inlined_call *inlined; /* outermost first, and demangled */
    size_t inlined_count;
};

/* NULL unless it is an ELF file for a known ABI. */
struct module *module_read(struct mapped_file file, struct site_details details);
void module_free(struct module *module);

/* The file that was last opened for a site, which the next of the same stack is likely to need. */
struct module_handle {
    const struct module *module;
    int fd; /* its holder closes it; -1 at first */
};

const struct site *module_site(struct module *module, struct mapped_file file, uint64_t offset,
                               enum arrival arrival, struct module_handle *handle);

/* For a site whose recipe needs a frame pointer that is not known: one that is inferred from the
 * start of its function, and so may do without. NULL if there is none. */
const struct recipe *module_recipe_from_start(struct module *module, struct mapped_file file,
                                              uint64_t offset);

/* The first damage that has been found in it, once; else NULL. */
struct error *module_take_damage(struct module *module) MUST_CHECK;

#endif
