/* Maps memory in the program, and finds room for trampolines. */
#include "fast/state.h"

#include "proc/maps.h"
#include "proc/room.h"

#include <sys/mman.h>

enum { MAX_AREAS = 2048 }; /* far below the kernel's limit on mappings */

remote_addr areas_map(struct host *host, struct task *task, const char *syscall, size_t size,
                      const uint64_t arguments[SYSCALL_ARGUMENTS])
{
    int64_t result =
        host->areas.count < MAX_AREAS ? task_run_syscall(task, abis, syscall, arguments) : 0;

    if (result <= 0)
        return 0;
    vector_push(&host->areas, (struct area){(remote_addr)result, (remote_addr)result + size});
    return (remote_addr)result;
}

static remote_addr take_from(struct area *area, struct room_request request)
{
    remote_addr start = MAX(area->next, request.lowest);

    if (!area->next || start > request.highest || start + request.size > area->end)
        return 0;
    area->next = start + request.size;
    return start;
}

remote_addr areas_take(struct host *host, struct task *task, remote_addr lowest,
                       remote_addr highest, size_t size, bool may_cramp_heap)
{
    struct room_request request = {lowest, highest, size, may_cramp_heap};
    remote_addr start = 0;

    vector_each(area, &host->areas)
        if ((start = take_from(area, request)))
            return start;

    struct room room = room_find(task->thread.tid, request);
    const uint64_t arguments[SYSCALL_ARGUMENTS] = {
        room.start, room.end - room.start, PROT_READ | PROT_EXEC,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, UINT64_MAX};
    if (!room.place || !areas_map(host, task, "mmap", room.end - room.start, arguments))
        return 0;
    vector_last(&host->areas)->next = room.place;
    return take_from(vector_last(&host->areas), request);
}

bool areas_hold(const struct host *host, remote_addr address)
{
    vector_each(area, &host->areas)
        if (address >= area->start && address < area->end)
            return true;
    return false;
}

/* The program may have mapped something over it, or have forked just before it was made. */
static bool looks_ours(const struct maps *maps, const struct area *area)
{
    const struct mapping *first = maps_find(maps, area->start);
    const struct mapping *last = maps_find(maps, area->end - 1);

    if (!first || !last)
        return maps->mappings.count == 0; /* they could not be read */
    if (first->shared)
        return last->inode == first->inode && strcmp(first->path, "/memfd:trace (deleted)") == 0;
    return first == last && first->executable && !first->writable && first->inode == 0;
}

void areas_unmap(struct host *host, struct task *task)
{
    auto_maps struct maps maps =
        host->areas.count > 0 ? maps_read(task->thread.tid) : (struct maps){0};

    vector_each(area, &host->areas)
        if (!host->keeps_areas && looks_ours(&maps, area))
            task_run_syscall(task, abis, "munmap", ARGUMENTS(area->start, area->end - area->start));
    host->areas.count = 0;
}
