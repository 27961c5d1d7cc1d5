#include "sample/perf_map.h"

#include <sys/stat.h>

/* The program writes the file, so these bound what it can cost us. */
enum { MAX_LINE_LENGTH = 64 << 10, MAX_CODE_SIZE = 256 << 20, MAX_LINKS = 1 << 22 };

enum { SPAN = 16 << 10 };

struct entry {
    remote_addr start;
    uint64_t size;
    const char *name;
    const struct entry *older;
};

void perf_map_free(struct perf_map *map)
{
    map_free(&map->spans);
    arena_free(&map->arena);
    buffer_free(&map->last_line);
    *map = (struct perf_map){0};
}

/* START SIZE NAME, in hex. */
static void add_line(struct perf_map *map, char *line)
{
    struct entry entry = {.start = strtoull(line, &line, 16)};

    entry.size = strtoull(line, &line, 16);
    if (entry.size == 0 || entry.size > MAX_CODE_SIZE || *line != ' ')
        return;
    line += strspn(line, " ");
    entry.name = arena_copy(&map->arena, line, strcspn(line, "\r\n"));
    for (uint64_t span = entry.start / SPAN; span <= (entry.start + entry.size - 1) / SPAN;
         span++) {
        entry.older = map_get(&map->spans, span);
        map_put(&map->spans, span, arena_copy(&map->arena, &entry, sizeof entry));
        map->links++;
    }
}

static bool is_full(const struct perf_map *map)
{
    return map->offset >= MAX_PERF_MAP_SIZE || map->links >= MAX_LINKS;
}

/* A last line with no end is still being written. One that is too long comes in pieces, of which
 * the first counts. */
static void read_lines(struct perf_map *map, FILE *file)
{
    struct buffer *last = &map->last_line;
    char line[MAX_LINE_LENGTH];

    fseeko(file, map->offset, SEEK_SET);
    while (!(map->is_cut = is_full(map)) && fgets(line, sizeof line, file) && !feof(file)) {
        size_t length = (size_t)(ftello(file) - map->offset);

        if (last->length == 0 || last->bytes[last->length - 1] == '\n')
            add_line(map, line);
        map->offset += (off_t)length;
        last->length = 0;
        buffer_add_bytes(last, line, length);
    }
}

/* node adds to its file, and Java writes it anew. */
static bool was_added_to(const struct perf_map *map, int fd)
{
    size_t length = map->last_line.length;
    auto_free char *found = xcalloc(length + 1, 1);

    return length > 0 && pread(fd, found, length, map->offset - (off_t)length) == (ssize_t)length &&
           memcmp(found, map->last_line.bytes, length) == 0;
}

/* Anyone can write to /tmp, and nobody removes the files of former processes with that pid. A
 * file with a second name could be any of root's. */
static bool is_its_own(const struct stat *status, const struct code_map *code)
{
    return (status->st_uid == code->uid || status->st_uid == 0) && status->st_nlink <= 1 &&
           (status->st_mtim.tv_sec + 1) * SECOND >= code->born;
}

void perf_map_update(struct perf_map *map, const struct code_map *code)
{
    auto_free char *path = xasprintf("/tmp/perf-%d.map", code->inner_pid);
    int fd = code_map_open(code, path, LINKS_ONLY_TO_DIRECTORIES);
    auto_fclose FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    struct stat status;

    if (!file || fstat(fd, &status) != 0 || !is_its_own(&status, code))
        return;

    nanoseconds changed = status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec;
    if (changed == map->changed && status.st_size == map->offset)
        return;
    if (!was_added_to(map, fd))
        perf_map_free(map);
    map->changed = changed;
    read_lines(map, file);
}

const char *perf_map_find(const struct perf_map *map, remote_addr address)
{
    const struct entry *entry = map_get(&map->spans, address / SPAN);

    while (entry && address - entry->start >= entry->size)
        entry = entry->older;
    return entry ? entry->name : NULL;
}
