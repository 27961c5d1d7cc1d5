#include "proc/room.h"

#include "proc/maps.h"

#include <sys/resource.h>

enum {
    WIDE_ROOM = 64 << 10,
    WIDE_CHOICE = 1 << 20,
    LOWEST_ADDRESS = 1 << 20,
    MIN_STACK_ROOM = 128 << 20,
};

static uint64_t stack_room(pid_t tid)
{
    struct rlimit limit = {0};

    prlimit(tid, RLIMIT_STACK, NULL, &limit);
    return MAX(MIN(limit.rlim_cur, UINT32_MAX), MIN_STACK_ROOM) + WIDE_CHOICE;
}

/* Given a choice, at the top of the gap, where it is out of the way of a heap. */
static struct room fit_in_gap(struct room_request request, remote_addr start, remote_addr end)
{
    remote_addr first = MAX(request.lowest, start), last = MIN(request.highest, end - request.size);
    uint64_t page = (uint64_t)getpagesize();

    if (end < start + request.size || first > last)
        return (struct room){0};
    if (last - first >= WIDE_CHOICE)
        first = last + request.size - WIDE_ROOM;
    else
        last = first;
    return (struct room){first & -page, align_up(last + request.size, page), first};
}

/* An allocator whose heap can grow no further turns to mmap. A stack has no such way out. */
struct room room_find(pid_t tid, struct room_request request)
{
    auto_maps struct maps maps = maps_read(tid);
    remote_addr start = LOWEST_ADDRESS,
                middle = request.lowest + (request.highest - request.lowest) / 2;
    struct room best = {0};
    bool follows_heap = false;

    vector_each(mapping, &maps.mappings) {
        bool is_stack = strcmp(mapping->path, "[stack]") == 0;
        remote_addr end =
            is_stack ? MIN(mapping->start, mapping->end - stack_room(tid)) : mapping->start;
        struct room room = fit_in_gap(request, start, end);

        if (room.place &&
            (request.may_cramp_heap || !follows_heap || room.end + WIDE_CHOICE > end) &&
            (!best.place || distance(room.place, middle) < distance(best.place, middle)))
            best = room;
        start = MAX(start, mapping->end);
        follows_heap = strcmp(mapping->path, "[heap]") == 0;
        if (is_stack)
            break;
    }
    return best;
}
