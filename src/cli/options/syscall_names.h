/* The argument of -e. */
#ifndef CLI_OPTIONS_SYSCALL_NAMES_H
#define CLI_OPTIONS_SYSCALL_NAMES_H

#include "base/error.h"
#include "event/selection.h"

/* Replaces the set with that of a list such as "open,%network" or "!/^rt_". With families, a name
 * also selects the calls that the C library now makes in its place. */
struct error *syscall_set_parse(struct syscall_set *set, const char *list,
                                bool with_families) MUST_CHECK;

/* Calls back with each name that a list can have, once. */
void syscall_names_visit(bool with_families, void (*visit)(void *context, const char *name),
                         void *context);

#endif
