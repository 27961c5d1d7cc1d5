/* The dynamic loader's lists of objects, as its interface for debuggers shows them. */
#ifndef PROC_LINK_MAP_H
#define PROC_LINK_MAP_H

#include "base/vector.h"

struct link_map_source {
    int memory; /* an fd from memory_open */
    size_t word_size;
    remote_addr debug_pointer; /* the executable's DT_DEBUG entry, or 0 */
    remote_addr r_debug;       /* the loader's variable, or 0 */
};

struct link {
    remote_addr bias, name, dynamic;
};

typedef VECTOR(struct link) link_list;

/* In the loader's order, the executable first. Returns whether there are any, and every namespace
 * is in a consistent state. */
bool link_map_read(struct link_map_source source, link_list *links);

#endif
