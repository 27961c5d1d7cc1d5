/* Signatures from the DWARF of the files that programs have mapped. */
#ifndef PROTOTYPE_DWARF_OBJECTS_H
#define PROTOTYPE_DWARF_OBJECTS_H

#include "base/vector.h"
#include "prototype/prototypes.h"

/* A zeroed one is empty and ready. */
struct dwarf_objects {
    VECTOR(struct dwarf_object *) objects;
};

/* Leaves found alone if the function has none. A damaged file gives an error the first time. */
struct error *dwarf_objects_find(struct dwarf_objects *objects,
                                 const struct function_identity *function,
                                 const struct call_desc **found) MUST_CHECK;
void dwarf_objects_free(struct dwarf_objects *objects);

#endif
