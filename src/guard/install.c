/* Puts the resident allocator into a program, and leads the program's own allocator to it. */
#include "guard/state.h"

#include "proc/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>

enum {
    DEFAULT_MAP_LIMIT = 65530,
    STUB_ROOM = (MAX_HOOKS * DIVERSION_SIZE / POOL_PAGE + 1) * POOL_PAGE,
    MAX_FUNCTION = 64 << 10,
    USUAL_STACK = 8 << 20,
    SHARE_OF_ADDRESS_LIMIT = 32,
};

struct installation {
    struct task *task;
    struct guarded_heap *heap;
    const object_list *objects;
    struct allocator allocator;
    struct control control;
    struct code jumps[MAX_HOOKS];
    VECTOR(struct range) mapped;
    remote_addr code, stubs;
};

static remote_addr map(struct installation *installation, remote_addr hint, size_t size,
                       int protection)
{
    int64_t address = task_run_syscall(
        installation->task, abis, "mmap",
        ARGUMENTS(hint, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX));

    if (address <= 0)
        return 0;
    vector_push(&installation->mapped, (struct range){(uint64_t)address, size});
    return (remote_addr)address;
}

static struct range extent_of(const struct loaded_object *object)
{
    uint64_t start = UINT64_MAX, end = 0;

    vector_each(segment, &object->image->segments) {
        start = MIN(start, segment->address);
        end = MAX(end, segment->address + segment->size);
    }
    return (struct range){object->bias + start, end - start};
}

/* A slot is two mappings at most, and a third of the limit is left to the program. */
static uint32_t count_slots(void)
{
    auto_buffer struct buffer text = {0};
    uint64_t limit = file_read("/proc/sys/vm/max_map_count", &text)
                         ? strtoull(buffer_text(&text), NULL, 10)
                         : DEFAULT_MAP_LIMIT;

    return (uint32_t)MIN(limit / 3, MAX_SLOTS - 1);
}

static void size_pool(struct control *control, pid_t tid)
{
    struct rlimit space = {RLIM_INFINITY}, data = {RLIM_INFINITY};

    prlimit(tid, RLIMIT_AS, NULL, &space);
    prlimit(tid, RLIMIT_DATA, NULL, &data);

    uint64_t room = MIN(space.rlim_cur, data.rlim_cur) / SHARE_OF_ADDRESS_LIMIT;
    control->pool.size = page_start(MIN(room, (uint64_t)MAX_POOL_PAGES * POOL_PAGE));
    control->slot_limit = (uint32_t)MIN(count_slots(), room / sizeof(struct history));
}

static struct range find_main_stack(pid_t tid)
{
    auto_maps struct maps maps = maps_read(tid);

    vector_each(mapping, &maps.mappings)
        if (strcmp(mapping->path, "[stack]") == 0)
            return (struct range){mapping->end - USUAL_STACK, USUAL_STACK};
    return (struct range){0};
}

/* musl gives what lies between a file's segments to its heap. */
static void list_foreign(struct control *control, const object_list *objects)
{
    vector_each(object, objects)
        vector_each(segment, &object->image->segments)
            if (control->foreign_count < MAX_FOREIGN_RANGES)
                control->foreign[control->foreign_count++] =
                    (struct range){object->bias + segment->address, segment->size};
}

static bool build_stub(struct installation *installation, size_t index, const struct text *text)
{
    struct resident_hook *hook = &installation->control.hooks[index];
    remote_addr place = installation->stubs + index * DIVERSION_SIZE;
    struct diversion diversion;

    if (!installation->stubs ||
        !diversion_build(&diversion, text, MIN(hook->function.size, text->size), place,
                         RESIDENT_AT(installation, control.hooks[index])))
        return false;
    hook->original = diversion.original;
    if (!memory_poke(installation->heap->memory, place, diversion.stub, sizeof diversion.stub))
        return false;
    installation->jumps[index] = diversion.jump;
    return true;
}

/* The kernel takes the hint, just below the function's file, or else gives room beside the
 * libraries. */
static bool prepare_hook(struct installation *installation, size_t index)
{
    const struct allocator_function *function = &installation->allocator.functions.items[index];
    size_t size = MIN(function->code.size, MAX_FUNCTION) + MAX_INSTRUCTION_LENGTH;
    auto_free uint8_t *bytes = xcalloc(size, 1);
    struct text text = {abis, bytes,
                        memory_peek(installation->heap->memory, function->code.start, bytes, size),
                        function->code.start};

    installation->control.hooks[index] = (struct resident_hook){
        .entrance = installation->code + resident_image.entrances[function->entrance],
        .function = function->code,
        .purpose = function->purpose};
    if (build_stub(installation, index, &text))
        return true;

    remote_addr file = page_start(extent_of(&installation->objects->items[function->object]).start);
    installation->stubs = map(installation, file - STUB_ROOM, STUB_ROOM, PROT_READ | PROT_EXEC);
    return build_stub(installation, index, &text);
}

static struct error *prepare_hooks(struct installation *installation)
{
    struct control *control = &installation->control;

    control->hook_count = (uint32_t)installation->allocator.functions.count;
    for (size_t i = 0; i < control->hook_count; i++) {
        if (i == MAX_HOOKS ||
            (!prepare_hook(installation, i) && !is_of_syscall(control->hooks[i].purpose)))
            return error_new("we cannot divert its %s",
                             installation->allocator.functions.items[i].name);
        if (control->hooks[i].purpose == PURPOSE_MALLOCX)
            control->original_mallocx = control->hooks[i].original;
    }
    control->original_malloc = control->hooks[0].original;
    return NULL;
}

static bool map_code(struct installation *installation)
{
    size_t size = RESIDENT_CODE_SIZE + sizeof(struct resident) +
                  installation->control.slot_limit * sizeof(struct history);
    remote_addr code = installation->code = map(installation, 0, size, PROT_READ | PROT_WRITE);

    return code &&
           memory_poke(installation->heap->memory, code, &resident_image, resident_image_size) &&
           task_run_syscall(installation->task, abis, "mprotect",
                            ARGUMENTS(code, RESIDENT_CODE_SIZE, PROT_READ | PROT_EXEC)) == 0;
}

/* The pool comes last, as it would push the stubs out of reach. Its first page is a guard. */
static struct error *prepare(struct installation *installation)
{
    struct control *control = &installation->control;
    pid_t tid = installation->task->thread.tid;

    size_pool(control, tid);
    if (!map_code(installation))
        return error_new("we cannot add code to it");

    struct error *error = prepare_hooks(installation);
    if (error)
        return error;
    control->pool.start = map(installation, 0, control->pool.size, PROT_NONE);
    control->used_pages = 1;
    control->watched = control->sample ? control->pool : (struct range){1, UINT64_MAX};
    control->main_stack = find_main_stack(tid);
    control->realloc_to_nothing_frees = installation->allocator.realloc_to_nothing_frees;
    list_foreign(control, installation->objects);
    return control->pool.start &&
                   memory_poke(installation->heap->memory, RESIDENT_AT(installation, control),
                               control, sizeof *control)
               ? NULL
               : error_new("it has no room for the pool");
}

/* Backwards, so that if we are killed half way, no block is given out that could not be freed. */
static struct error *divert(const struct installation *installation)
{
    for (enum purpose purpose = PURPOSE_EXECVE + 1; purpose-- > 0;)
        for (size_t i = 0; i < installation->control.hook_count; i++)
            if (installation->control.hooks[i].purpose == purpose &&
                !memory_poke(installation->heap->memory,
                             installation->control.hooks[i].function.start,
                             installation->jumps[i].bytes, installation->jumps[i].length))
                return error_new("its code cannot be written");
    return NULL;
}

struct error *install_resident(struct guarded_thread *thread, const object_list *objects)
{
    struct installation installation = {thread->task, thread->heap, objects,
                                        .control.sample = thread->guard->options.sample};
    struct guarded_heap *heap = thread->heap;
    struct error *error =
        allocator_find(&installation.allocator, objects) ?: prepare(&installation);

    if (error) {
        vector_each(range, &installation.mapped)
            task_run_syscall(thread->task, abis, "munmap", ARGUMENTS(range->start, range->size));
    } else {
        heap->code = installation.code;
        heap->pool = installation.control.pool;
        heap->allocator =
            extent_of(&objects->items[installation.allocator.functions.items->object]);
        error = divert(&installation);
        thread->guard->has_checked |= !error;
    }
    vector_free(&installation.allocator.functions);
    vector_free(&installation.mapped);
    return error;
}
