/* Compares the built-in prototypes with what a compiler makes of the real headers. */
#ifndef PROTOTYPES_CHECK_H
#define PROTOTYPES_CHECK_H

#include "base/dict.h"
#include "base/vector.h"
#include "desc/desc.h"

#include <elfutils/libdw.h>

/* What some signatures use, however indirectly. */
struct inventory {
    struct map seen;                  /* types, by address */
    struct dict names;                /* of constants and members */
    VECTOR(const struct type *) sets; /* enums and flags */
};

struct check {
    const struct abi *abi;
    VECTOR(const struct call_desc *) described;
    struct inventory ours, kernel; /* of the functions, and of the syscalls */
    struct dict declarations;      /* a Dwarf_Die for each variable and enumerator */
    struct arena arena;
    unsigned functions, constants, fields, errors;
};

void mismatch(struct check *check, const char *where, const char *format, ...) PRINTF_LIKE(3);

/* constants.c */

void inventory_add(struct inventory *inventory, const struct signature *signature);
void inventory_free(struct inventory *inventory);
void declare_constants(const struct check *check);
void compare_constants(struct check *check);

/* stand_ins.c */

/* The function whose declaration a name is checked against: mostly itself, and NULL for none. */
const char *stand_in_for(const char *name);

/* types.c */

void compare_function(struct check *check, const struct call_desc *function, Dwarf_Die pointer);

#endif
