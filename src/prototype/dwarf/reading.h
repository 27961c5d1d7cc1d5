/* The parts that make a signature from DWARF, to each other. */
#ifndef PROTOTYPE_DWARF_READING_H
#define PROTOTYPE_DWARF_READING_H

#include "base/arena.h"
#include "base/map.h"
#include "desc/desc.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* A damaged file can make a loop of any chain of references. */
enum { MAX_DWARF_DEPTH = 64 };

/* What has been made of one file. */
struct reading {
    const struct abi *abi;
    struct arena arena;
    struct map types; /* struct c_type, by the address of the DIE */
    bool is_damaged;
};

/* dies.c. These note any damage, and then find nothing. */

bool die_first_child(struct reading *reading, Dwarf_Die *parent, Dwarf_Die *child);
bool die_next_sibling(struct reading *reading, Dwarf_Die *die);

#define die_each_child(reading, child, parent)                            \
    for (Dwarf_Die child##_, *child = &child##_; (child); (child) = NULL) \
        for (bool more_ = die_first_child(reading, parent, child); more_; \
             more_ = die_next_sibling(reading, child))

/* Follows a reference, which may be inherited from an origin or a declaration. */
bool die_follow(struct reading *reading, Dwarf_Die *die, unsigned name, Dwarf_Die *target);

/* The abstract DIE of which this is an instance; or else itself. */
Dwarf_Die die_origin(struct reading *reading, Dwarf_Die die);

bool die_flag(Dwarf_Die *die, unsigned name);
bool die_number(Dwarf_Die *die, unsigned name, uint64_t *number);

/* A copy of its name; NULL unless that is a plain identifier, and so safe in any output. */
const char *die_identifier(struct reading *reading, Dwarf_Die *die);

/* types.c */

enum passing {
    PASSED_NOT, /* void */
    PASSED_AS_INTEGER,
    PASSED_AS_FLOAT,
    PASSED_OTHERWISE,
};

struct c_type {
    enum passing passing;
    uint64_t size;            /* 0 if unknown */
    const struct type *shown; /* NULL if there is no way to */
    const struct type *brief; /* the same, but that a pointer to a struct is only an address */
    bool is_record;
    bool is_plain; /* it has no constructor and no odd field, which would put it in memory */
};

/* The type of a function's result, a parameter or a field. */
struct c_type type_of_die(struct reading *reading, Dwarf_Die *die);

/* locations.c */

enum slot_kind {
    SLOT_UNKNOWN,
    SLOT_WORDS,  /* among the argument registers, and the stack after them */
    SLOT_FLOATS, /* among the floating-point registers */
    SLOT_OTHER,  /* somewhere that a call's record does not hold */
    SLOT_SPILLED /* in the function's own frame, once its prologue has run */
};

struct slot {
    enum slot_kind kind;
    uint32_t offset;
};

/* Where the compiler says that a parameter is when its function is entered. */
struct slot locate_parameter(const struct abi *abi, Dwarf_Die *function, Dwarf_Die *parameter,
                             uint64_t entry);

/* signature.c */

struct dwarf_function {
    Dwarf_Die die;
    uint64_t entry;
    const char *symbol;
    const char *producer;
    bool is_local, is_cxx;
    bool unit_has_types; /* which -g1 leaves out */
};

/* NULL if the DIE does not tell. */
const struct signature *signature_from_dwarf(struct reading *reading,
                                             struct dwarf_function *function);

#endif
