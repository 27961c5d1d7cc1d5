/* A process as the unwinder sees it. It may be alive, or a core file, or a sample of one that has
 * run on or exited since. */
#ifndef STACK_PROCESS_VIEW_H
#define STACK_PROCESS_VIEW_H

#include "proc/maps.h"

struct process_view {
    /* Only the executable ones can hold a frame. One with an absolute path is of a file. */
    const struct maps *maps;

    /* Debug files are sought in this thread's root, and then in ours. 0 if there is none. */
    pid_t tid;

    /* Returns how many bytes it has from that address on. */
    size_t (*read)(const struct process_view *view, remote_addr address, void *bytes, size_t size);

    /* A new descriptor for the very file that is mapped. After -1, the file is rebuilt from memory
     * as far as that goes. NULL to open it through the thread, which must then be alive. */
    int (*open)(const struct process_view *view, const struct mapping *mapping);
};

/* Reads through a live thread. */
struct process_view process_view_live(pid_t tid, const struct maps *maps);

static inline bool process_view_read(const struct process_view *view, remote_addr address,
                                     void *bytes, size_t size)
{
    return view->read(view, address, bytes, size) == size;
}

#endif
