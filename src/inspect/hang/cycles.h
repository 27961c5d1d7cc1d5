/* The cycles of a directed graph. */
#ifndef INSPECT_HANG_CYCLES_H
#define INSPECT_HANG_CYCLES_H

#include "base/vector.h"

typedef VECTOR(size_t) index_list;

enum { ON_NO_CYCLE = 0 };

/* successors has a list for each node. Returns a number for each, for the caller to free: nodes
 * that lie on cycles through each other have the same. */
size_t *find_cycles(const index_list *successors, size_t count);

#endif
