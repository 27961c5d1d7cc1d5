/* The executable and libraries of a snapshot, and the names that they give to addresses. A file's
 * symbols are read when they are first needed. */
#ifndef INSPECT_OBJECTS_H
#define INSPECT_OBJECTS_H

#include "base/error.h"
#include "inspect/snapshot.h"

/* The snapshot must outlast them. */
struct objects *objects_new(struct snapshot *snapshot);
void objects_free(struct objects *objects);

/* Its strings last as long as the objects. */
struct object_place {
    const char *path;
    bool in_executable;
    const char *section; /* NULL if unknown */
    const char *symbol;  /* demangled; NULL if none covers the address */
    const char *linkage_name;
    uint64_t offset; /* from the symbol, or else the address that the file was linked for */
    uint64_t size;   /* of the symbol */
};

/* Fails if the address is in no object. */
bool objects_find(struct objects *objects, remote_addr address,
                  struct object_place *place) MUST_CHECK;

/* Where the object's segment that holds the address ends; 0 if none does. */
remote_addr objects_end(const struct objects *objects, remote_addr address);

/* How much all their thread-local variables take, in each thread. */
uint64_t objects_thread_local_size(const struct objects *objects);

/* The address of a variable or function, by its name as it is linked or as its source has it. The
 * executable comes first. */
struct error *objects_lookup(struct objects *objects, const char *name,
                             remote_addr *address) MUST_CHECK;

#endif
