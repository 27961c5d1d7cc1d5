/* Follows the dynamic loader's list of objects, through its interface for debuggers. The loader
 * calls a hook after each change to the list, and before the constructors of new objects run. */
#include "probe/state.h"

#include "proc/link_map.h"
#include "proc/memory.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>

/* Code is mapped in whole pages, and nothing uses what follows its end. */
static void find_slack(struct object *object, const struct maps *maps)
{
    vector_each(segment, &object->image->segments) {
        remote_addr end = object->bias + segment->address + segment->size;
        const struct mapping *mapping = maps_find(maps, end - 1);
        if (segment->executable && mapping && mapping->executable && !mapping->shared) {
            object->slack = align_up(end, SLOT_SIZE);
            object->slack_end = align_up(end, MIN_PAGE_SIZE);
        }
        if (object->bias + segment->address >= object->slack &&
            object->bias + segment->address < object->slack_end)
            object->slack_end = 0;
    }
}

/* Takes over the image, which may be NULL. */
static struct object *add_object(struct probed *probed, const struct maps *maps,
                                 struct object object, const struct mapping *mapping)
{
    const char *path = mapping ? mapping->path : "";
    const char *soname = object.image ? object.image->soname : NULL;
    auto_free char *file_name = xstrdup(basename(path));
    char *deleted = strstr(file_name, " (deleted)");

    if (deleted)
        *deleted = '\0';
    object.name = dict_intern(&probed->probes->strings, soname ?: file_name);
    if (object.image)
        find_slack(&object, maps);
    vector_push(&probed->space->objects, object);
    return vector_last(&probed->space->objects);
}

static void select_object(struct probed *probed, struct object *object, const char *path,
                          const char *asked_for)
{
    struct object_names names = {object->name, path, asked_for,
                                 .is_executable = object == probed->space->objects.items};

    object->selection = rulebook_select(&probed->probes->rules, &names);
}

static void load_object(struct probed *probed, const struct maps *maps, struct link link)
{
    struct space *space = probed->space;
    struct object loaded = {.dynamic = link.dynamic, .bias = link.bias, .listed = true};
    const struct mapping *mapping = maps_find(maps, loaded.dynamic);
    struct error *error = NULL;
    char asked_for[PATH_MAX] = "";

    if (!mapping)
        return;
    if (strcmp(mapping->path, "[vdso]") == 0) {
        loaded.start = mapping->start;
        loaded.end = mapping->end;
    } else {
        error = object_file_read(probed, maps, mapping, &loaded);
    }
    if (loaded.image && loaded.bias + loaded.image->dynamic != loaded.dynamic) {
        image_release(loaded.image);
        loaded.image = NULL;
        error = error_new("the file is not what is in memory");
    }

    struct object *object = add_object(probed, maps, loaded, mapping);
    memory_peek(space->memory, link.name, asked_for, sizeof asked_for - 1);
    if (!object->end)
        select_object(probed, object, mapping->path, asked_for);
    if (error && object->selection.ways != 0)
        engine_notice(probed->task->engine, "cannot trace the calls of %s: %s", mapping->path,
                      error->message);
    error_free(error);
}

static void forget_unlisted(struct space *space, const link_list *links)
{
    vector_each(object, &space->objects)
        object->listed = false;
    vector_each(link, links) {
        struct object *object = space_find_object(space, link->dynamic);
        if (object)
            object->listed = true;
    }
    for (size_t i = space->objects.count; i-- > 0;)
        if (!space->objects.items[i].listed)
            space_forget_object(space, i);
}

static void load_new_objects(struct probed *probed, const link_list *links, const struct maps *maps)
{
    struct space *space = probed->space;

    vector_each(link, links)
        if (!space_find_object(space, link->dynamic))
            load_object(probed, maps, *link);
}

/* Until the first sync, the only object is a stand-in that lets the loader's hook be planted.
 * The list brings the same file again, in its proper place. */
static void replace_stand_in(struct probed *probed, const link_list *links, const struct maps *maps)
{
    struct space *space = probed->space;
    struct object stand_in = space->objects.items[0];

    space->objects.count = 0;
    load_new_objects(probed, links, maps);

    struct object *loader = space_find_object(space, stand_in.dynamic);
    if (!loader) {
        vector_push(&space->objects, stand_in);
        return;
    }
    loader->slack = MAX(loader->slack, stand_in.slack);
    image_release(stand_in.image);
}

void loader_sync(struct probed *probed)
{
    struct space *space = probed->space;
    struct link_map_source source = {space->memory, space->abi->word_size, space->debug_pointer,
                                     space->r_debug};
    link_list links = {0};

    if (link_map_read(source, &links)) {
        auto_maps struct maps maps = maps_read(probed->task->thread.tid);
        size_t first_new = 0;
        if (space->synced) {
            forget_unlisted(space, &links);
            first_new = space->objects.count;
            load_new_objects(probed, &links, &maps);
        } else {
            replace_stand_in(probed, &links, &maps);
        }
        targets_plant(probed, first_new, &maps);
        space->synced = true;
    }
    vector_free(&links);
}

static remote_addr address_of(const struct object *object, const char *name)
{
    const struct symbol *symbol = image_export(object->image, name);

    return symbol ? object->bias + symbol->address : 0;
}

/* The word size of the auxiliary vector is that of the executable. */
static struct error *read_executable(pid_t tid, struct object *executable)
{
    auto_free char *path = proc_path(tid, "exe");
    auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct error *error = fd < 0 ? error_new("%m") : image_read(fd, &executable->image);

    if (executable->image)
        executable->bias =
            proc_auxv(tid, executable->image->abi->word_size, AT_ENTRY) - executable->image->entry;
    return error;
}

static struct error *hook_loader(struct probed *probed)
{
    struct space *space = probed->space;
    pid_t tid = probed->task->thread.tid;
    auto_maps struct maps maps = maps_read(tid);
    struct object loader = {0};
    struct error *error = read_executable(tid, &loader);

    if (!loader.image)
        return error;
    space->abi = loader.image->abi;
    if (space->was_running) /* before a breakpoint can reset what it reads */
        sigtrap_refresh(probed);
    if (loader.image->debug_pointer)
        space->debug_pointer = loader.bias + loader.image->debug_pointer;

    /* With no interpreter, the executable is static, or is the loader itself. */
    remote_addr base = proc_auxv(tid, space->abi->word_size, AT_BASE);
    if (base) {
        image_release(loader.image);
        loader.bias = base;
        error = object_file_read(probed, &maps, maps_find(&maps, base), &loader);
        if (!loader.image)
            return error;
    }
    loader.dynamic = loader.bias + (loader.image->dynamic ?: loader.image->entry);

    const struct mapping *mapping = object_mapping(&loader, &maps);
    struct object *object = add_object(probed, &maps, loader, mapping);
    space->r_debug = address_of(&loader, "_r_debug");
    space->loader_hook = address_of(&loader, "_dl_debug_state");
    if (!space->loader_hook && base)
        return error_new("its loader has no interface for debuggers");
    if (!space->loader_hook) {
        select_object(probed, object, mapping ? mapping->path : "", "");
        targets_plant(probed, 0, &maps);
        return NULL;
    }
    if (!breakpoint_plant(space, space->loader_hook))
        return error_new("its memory cannot be written");
    loader_sync(probed);
    return NULL;
}

void loader_start(struct probed *probed, bool at_exec)
{
    probed->space->is_unrelocated = at_exec;
    probed->space->was_running = probed->space->has_past = !at_exec;

    struct error *error = hook_loader(probed);
    probed->space->is_unrelocated = probed->space->was_running = false;
    if (error && !task_was_killed(probed->task))
        engine_notice(probed->task->engine, "cannot trace the library calls of process %d: %s",
                      probed->task->thread.pid, error->message);
    error_free(error);
}
