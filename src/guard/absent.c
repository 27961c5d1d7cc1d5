/* For the CPUs that have no resident allocator. */
#include "guard/guard.h"

#include "arch/arch.h"

const bool guard_is_available = false;

struct extension *guard_new(const struct guard_options *options UNUSED)
{
    return NULL;
}

bool guard_has_checked(const struct extension *extension UNUSED)
{
    return false;
}

struct heap_coverage guard_coverage(const struct extension *extension UNUSED)
{
    return (struct heap_coverage){0};
}

void guard_free(struct extension *extension UNUSED)
{
}
