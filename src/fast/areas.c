/* Maps memory in the program, and finds room for trampolines. */
#include "fast/state.h"

#include "proc/maps.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum {
    MAX_AREAS = 2048, /* far below the kernel's limit on mappings */
    WIDE_AREA = 64 << 10,
    WIDE_CHOICE = 1 << 20,
    LOWEST_AREA = 1 << 20,
    MIN_STACK_ROOM = 128 << 20,
};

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

static uint64_t stack_room(pid_t tid)
{
    struct rlimit limit = {0};

    prlimit(tid, RLIMIT_STACK, NULL, &limit);
    return MAX(MIN(limit.rlim_cur, UINT32_MAX), MIN_STACK_ROOM) + WIDE_CHOICE;
}

struct wish {
    remote_addr lowest, highest;
    size_t size;
    bool may_cramp_heap;
};

/* Given a choice, at the top of the gap, where it is out of the way of a heap. */
static struct area fit_in_gap(struct wish wish, remote_addr start, remote_addr end)
{
    remote_addr first = MAX(wish.lowest, start), last = MIN(wish.highest, end - wish.size);

    if (end < start + wish.size || first > last)
        return (struct area){0};
    if (last - first >= WIDE_CHOICE)
        first = last + wish.size - WIDE_AREA;
    else
        last = first;
    return (struct area){first & -(uint64_t)SHARED_PAGE, align_up(last + wish.size, SHARED_PAGE),
                         first};
}

static uint64_t distance(remote_addr a, remote_addr b)
{
    return a > b ? a - b : b - a;
}

/* An allocator whose heap can grow no further turns to mmap. A stack has no such way out. */
static struct area find_room(pid_t tid, struct wish wish)
{
    auto_maps struct maps maps = maps_read(tid);
    remote_addr start = LOWEST_AREA, middle = wish.lowest + (wish.highest - wish.lowest) / 2;
    struct area best = {0};
    bool follows_heap = false;

    vector_each(mapping, &maps.mappings) {
        bool is_stack = strcmp(mapping->path, "[stack]") == 0;
        remote_addr end =
            is_stack ? MIN(mapping->start, mapping->end - stack_room(tid)) : mapping->start;
        struct area area = fit_in_gap(wish, start, end);

        if (area.next && (wish.may_cramp_heap || !follows_heap || area.end + WIDE_CHOICE > end) &&
            (!best.next || distance(area.next, middle) < distance(best.next, middle)))
            best = area;
        start = MAX(start, mapping->end);
        follows_heap = strcmp(mapping->path, "[heap]") == 0;
        if (is_stack)
            break;
    }
    return best;
}

static remote_addr take_from(struct area *area, struct wish wish)
{
    remote_addr start = MAX(area->next, wish.lowest);

    if (!area->next || start > wish.highest || start + wish.size > area->end)
        return 0;
    area->next = start + wish.size;
    return start;
}

remote_addr areas_take(struct host *host, struct task *task, remote_addr lowest,
                       remote_addr highest, size_t size, bool may_cramp_heap)
{
    struct wish wish = {lowest, highest, size, may_cramp_heap};
    remote_addr start = 0;

    vector_each(area, &host->areas)
        if ((start = take_from(area, wish)))
            return start;

    struct area room = find_room(task->thread.tid, wish);
    const uint64_t arguments[SYSCALL_ARGUMENTS] = {
        room.start, room.end - room.start, PROT_READ | PROT_EXEC,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, UINT64_MAX};
    if (!room.next || !areas_map(host, task, "mmap", room.end - room.start, arguments))
        return 0;
    vector_last(&host->areas)->next = room.next;
    return take_from(vector_last(&host->areas), wish);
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
