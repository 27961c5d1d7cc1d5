/* The file in which a runtime names the code that it has generated, read as it grows. */
#include "tests/fuzz/fuzz.h"

#include "sample/perf_map.h"

static struct memory_file file;

int __wrap_code_map_open(const struct code_map *code UNUSED, const char *path UNUSED,
                         enum links links UNUSED)
{
    int fd = dup(file.fd);

    lseek(fd, 0, SEEK_SET);
    return fd;
}

void fuzz(struct input input)
{
    struct code_map code = {.uid = geteuid()};
    struct perf_map map = {0};
    auto_free char *text = take_string(&(struct input){input.bytes, input.size});

    memory_file_fill(&file, (struct input){input.bytes, input.size / 2});
    perf_map_update(&map, &code);
    memory_file_fill(&file, input);
    map.changed = 0; /* the file's time may not have moved on yet */
    perf_map_update(&map, &code);
    for (char *rest = text; rest;) {
        const char *name = perf_map_find(&map, strtoull(strsep(&rest, "\n"), NULL, 16));
        CHECK(!name || !strchr(name, '\n'));
    }
    perf_map_free(&map);
}
