#include "stack/regions.h"

#include "base/map.h"

enum { MAX_MODULES = 256 };

struct cached_module {
    struct file_identity identity;
    struct module *module;
    uint64_t last_stack;
};

struct process {
    struct maps maps;
    nanoseconds read_at; /* on the clock that stamps files */
};

struct regions {
    struct site_details details;
    struct map processes; /* by pid */
    VECTOR(struct cached_module) modules;

    /* The present stack. */
    uint64_t stack;
    const struct process_view *view;
    struct process_view live;
    struct process *process; /* of the live view */
    bool maps_are_fresh;
    VECTOR(struct region) checked;
};

struct regions *regions_new(struct site_details details)
{
    struct regions *regions = NEW(struct regions);

    regions->details = details;
    return regions;
}

static void process_free(struct process *process)
{
    if (process)
        maps_free(&process->maps);
    free(process);
}

void regions_free(struct regions *regions)
{
    map_each(struct process, process, &regions->processes)
        process_free(process);
    vector_each(cached, &regions->modules)
        module_free(cached->module);
    map_free(&regions->processes);
    vector_free(&regions->modules);
    vector_free(&regions->checked);
    free(regions);
}

void regions_forget(struct regions *regions, pid_t pid)
{
    process_free(map_get(&regions->processes, (uint64_t)pid));
    map_remove(&regions->processes, (uint64_t)pid);
}

static int compare_recency(const void *a, const void *b)
{
    return COMPARE(((const struct cached_module *)b)->last_stack,
                   ((const struct cached_module *)a)->last_stack);
}

static void drop_oldest_modules(struct regions *regions)
{
    vector_sort(&regions->modules, compare_recency);
    for (; regions->modules.count > MAX_MODULES; regions->modules.count--)
        module_free(vector_last(&regions->modules)->module);
}

void regions_begin(struct regions *regions, const struct process_view *view)
{
    if (regions->modules.count > MAX_MODULES)
        drop_oldest_modules(regions);
    regions->stack++;
    regions->view = view;
    regions->maps_are_fresh = true;
    regions->checked.count = 0;
}

const struct process_view *regions_begin_live(struct regions *regions, const struct thread *thread)
{
    regions->process = map_get(&regions->processes, (uint64_t)thread->pid);
    if (!regions->process) {
        regions->process = NEW(struct process);
        map_put(&regions->processes, (uint64_t)thread->pid, regions->process);
    }
    regions->live = process_view_live(thread->tid, &regions->process->maps);
    regions_begin(regions, &regions->live);
    regions->maps_are_fresh = false;
    return regions->view;
}

static void read_maps(struct regions *regions)
{
    struct process *process = regions->process;

    maps_free(&process->maps);
    process->read_at = clock_read(CLOCK_REALTIME_COARSE);
    process->maps = maps_read(regions->live.tid);
    regions->maps_are_fresh = true;
    regions->checked.count = 0;
}

static struct module *find_module(struct regions *regions, struct mapped_file file,
                                  struct file_identity identity)
{
    vector_each(cached, &regions->modules)
        if (memcmp(&cached->identity, &identity, sizeof identity) == 0) {
            cached->last_stack = regions->stack;
            return cached->module;
        }

    struct module *module = module_read(file, regions->details);
    if (module)
        vector_push(&regions->modules, (struct cached_module){identity, module, regions->stack});
    return module;
}

/* Compilers that run in the program write to anonymous or shared memory. */
static bool may_be_module(const struct mapping *mapping)
{
    return mapping_has_file(mapping) ? !mapping->shared : mapped_file_is_vdso(mapping);
}

/* A library that is rebuilt and loaded again has the same path, and often the same addresses and
 * inode. What gives it away is that it has changed since the maps were read. */
static bool is_current(const struct regions *regions, struct mapped_file file,
                       const struct file_identity *identity)
{
    if (regions->maps_are_fresh || mapped_file_is_vdso(file.mapping))
        return true;
    return identity->inode == file.mapping->inode && identity->changed != 0 &&
           identity->changed < regions->process->read_at && mapped_file_is_still_there(file);
}

/* Fails if the maps may be out of date. */
static bool search(struct regions *regions, remote_addr address, struct region *region)
{
    const struct mapping *mapping = maps_find(regions->view->maps, address);

    *region =
        (struct region){.file = {regions->view, mapping && mapping->executable ? mapping : NULL}};
    if (!region->file.mapping || !may_be_module(mapping))
        return regions->maps_are_fresh;

    struct file_identity identity = mapped_file_identify(region->file);
    if (!is_current(regions, region->file, &identity))
        return false;
    region->module = find_module(regions, region->file, identity);
    return true;
}

struct region regions_find(struct regions *regions, remote_addr address)
{
    struct region region;

    vector_each(checked, &regions->checked)
        if (address >= checked->file.mapping->start && address < checked->file.mapping->end)
            return *checked;
    while (!search(regions, address, &region))
        read_maps(regions);
    if (region.file.mapping)
        vector_push(&regions->checked, region);
    return region;
}
