#include "sample/family.h"

#include "proc/census.h"
#include "proc/procfs.h"

#include <errno.h>

static bool is_closed_to_us(pid_t pid)
{
    auto_buffer struct buffer path = {0};

    return !proc_read_link(pid, "exe", &path) && errno == EACCES;
}

/* Our parent is the front. */
static void admit(struct family *family, struct map *seen, pid_t pid)
{
    if (pid == getppid() || map_get(seen, (uint64_t)pid) || proc_live_thread(pid) == 0)
        return;
    map_put(seen, (uint64_t)pid, family);
    vector_push(&family->members, pid);
}

struct family family_of(const pid_list *pids)
{
    struct family family = {0};
    struct census census = {0};
    struct map seen = {0};

    vector_each(pid, pids)
        admit(&family, &seen, *pid);
    for (size_t i = 0; i < family.members.count; i++) {
        const pid_list *children = census_children(&census, family.members.items[i]);

        vector_each(child, children)
            if (is_closed_to_us(*child))
                family.left_out++;
            else
                admit(&family, &seen, *child);
    }
    map_free(&seen);
    census_free(&census);
    return family;
}
