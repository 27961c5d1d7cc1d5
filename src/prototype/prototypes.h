/* Finds the signature of a function: the user's own, or else the built-in one, or else one that is
 * made from DWARF. docs/prototypes.md describes the user's files. */
#ifndef PROTOTYPE_PROTOTYPES_H
#define PROTOTYPE_PROTOTYPES_H

#include "base/error.h"
#include "desc/desc.h"

struct function_identity {
    const struct abi *abi;
    const char *library; /* soname, or the file's name */
    const char *name;    /* as the symbol has it, mangled */
    const char *family;  /* NULL, or the soname of the statically linked library that it is from */
    pid_t tid;           /* a stopped thread that has it mapped */
    remote_addr address; /* of its entry there; 0 if unknown, so no DWARF */
    remote_addr bias;    /* of its object */
    bool is_local;       /* its symbol is, so the optimizer may have known every caller */
};

struct prototypes *prototypes_new(void (*warn)(void *context, const char *message), void *context);

/* Accepts NULL. */
void prototypes_free(struct prototypes *prototypes);

/* Adds a user's file, whose functions outrank those of earlier files. */
struct error *prototypes_load(struct prototypes *prototypes, const char *path) MUST_CHECK;

/* NULL if it has none. The result lasts as long as the prototypes. It may be slow, so ask once. */
const struct call_desc *prototypes_find(struct prototypes *prototypes,
                                        const struct function_identity *function);

#endif
