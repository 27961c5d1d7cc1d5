/* /tmp/perf-PID.map, in which a runtime lists the code that it has generated. */
#ifndef SAMPLE_PERF_MAP_H
#define SAMPLE_PERF_MAP_H

#include "base/arena.h"
#include "base/map.h"
#include "sample/code_map.h"

enum { MAX_PERF_MAP_SIZE = 256 << 20 };

/* A zeroed one is empty. */
struct perf_map {
    struct map spans; /* by address, the entries that touch each span, newest first */
    size_t links;
    struct arena arena;

    /* How far the file was read. */
    off_t offset;
    nanoseconds changed;
    struct buffer last_line;
    bool is_cut; /* at a limit */
};

/* Reads what is new in the process's file, if it has one of its own. */
void perf_map_update(struct perf_map *map, const struct code_map *code);
void perf_map_free(struct perf_map *map);

/* NULL if there is none. Valid until the next update. */
const char *perf_map_find(const struct perf_map *map, remote_addr address);

#endif
