#include "stack/process_view.h"

#include "proc/memory.h"

static size_t read_live(const struct process_view *view, remote_addr address, void *bytes,
                        size_t size)
{
    return memory_read_some(view->tid, address, bytes, size);
}

struct process_view process_view_live(pid_t tid, const struct maps *maps)
{
    return (struct process_view){.maps = maps, .tid = tid, .read = read_live};
}
