/* --heap-check on a running process: the frees that the table of blocks shows to be wrong. An
 * address that is not in it may be of an older block, so it is an error only if it cannot be one.
 */
#include "heap/heap.h"
#include "heap/reports.h"
#include "inspect/live.h"
#include "inspect/objects.h"
#include "report/heap_errors.h"

enum { SMALLEST_BLOCK = 8, NEARBY = 512 };

struct heap_frees {
    struct report report;
    struct heap_listener listener;
    struct unwinder *unwinder;
    struct heap_errors errors;
};

/* A heap's extension. */
struct free_checks {
    struct snapshot *snapshot; /* from the first time that a place was asked about */
    struct objects *objects;

    /* The latest call, if it freed an unknown address. The allocator may abort over it. */
    struct allocator_call unexplained;
    pid_t tid;
};

static struct heap_frees *frees_of(const struct tracked_heap *heap)
{
    return CONTAINER_OF(heap->listener, struct heap_frees, listener);
}

static struct stack *stack_of(const struct tracked_heap *heap, struct snapshot *snapshot,
                              origin_id id)
{
    const struct origin_record *origin = origins_get(&heap->origins, id);

    return origin ? names_stack(&heap->names, frees_of(heap)->unwinder, snapshot, origin,
                                heap->listener->depth)
                  : NULL;
}

/* The error has its kind, and perhaps its place. The block may be NULL. */
static void report_error(struct tracked_heap *heap, const struct allocator_call *call, pid_t tid,
                         struct heap_error error, const struct block *block)
{
    struct heap_frees *frees = frees_of(heap);
    struct snapshot *live = live_snapshot(heap->pid), gone = {0}, *snapshot = live ?: &gone;
    auto_buffer struct buffer name = {0}, out = {0};

    proc_read_comm(heap->pid, &name);
    error.action = HEAP_FREE;
    error.pid = heap->pid;
    error.process = buffer_text(&name);
    error.address = call->old;
    error.fault =
        (struct heap_moment){tid, stack_of(heap, snapshot, heap_origin_of(heap, call)->id)};
    if (block) {
        error.block = block->origin != 0 ? block->address : 0;
        error.size = block->size;
        error.freed.stack = stack_of(heap, snapshot, block->freed_by);
        error.allocated.stack = stack_of(heap, snapshot, block->origin);
    }
    heap_errors_add(&frees->errors, &error, &out);
    report_write(&frees->report, &out);
    heap_error_release(&error);
    if (live)
        live->close(live);
}

static bool holds(const struct block *block, remote_addr address)
{
    return block->freed_by == 0 && address - block->address < block->size;
}

static const struct block *block_just_before(const struct tracked_heap *heap, remote_addr address)
{
    for (remote_addr at = (address - 1) / SMALLEST_BLOCK * SMALLEST_BLOCK; address - at <= NEARBY;
         at -= SMALLEST_BLOCK) {
        const struct block *block = table_find(&heap->blocks, at);
        if (block && block->freed_by == 0)
            return holds(block, address) ? block : NULL;
    }
    return NULL;
}

/* musl makes blocks of the room that is left around an object's variables. */
static const char *find_place(struct snapshot *snapshot, struct objects *objects,
                              remote_addr address)
{
    const struct mapping *mapping = maps_find(&snapshot->maps, address);
    struct object_place place;

    if (!mapping)
        return NULL;
    if (strcmp(mapping->path, "[stack]") == 0)
        return "on the stack";
    if (objects_end(objects, address) == 0 || !objects_find(objects, address, &place))
        return NULL;
    return place.symbol || place.section || !mapping->writable ? "in a program's own data" : NULL;
}

static void close_view(struct free_checks *checks)
{
    if (!checks->snapshot)
        return;
    objects_free(checks->objects);
    checks->snapshot->close(checks->snapshot);
}

static void renew_view(struct free_checks *checks, pid_t pid)
{
    close_view(checks);
    checks->snapshot = live_snapshot(pid);
    checks->objects = checks->snapshot ? objects_new(checks->snapshot) : NULL;
}

/* NULL if a block could be there. A library may have gone since the view was taken. */
static const char *impossible_place(struct tracked_heap *heap, remote_addr address)
{
    struct free_checks *checks = heap->extension;

    if (!checks->snapshot || find_place(checks->snapshot, checks->objects, address))
        renew_view(checks, heap->pid);

    const char *place =
        checks->snapshot ? find_place(checks->snapshot, checks->objects, address) : NULL;
    if (place || (address % SMALLEST_BLOCK == 0 && address >= MIN_PAGE_SIZE))
        return place;
    return "not the start of any block";
}

static void check_unknown(struct tracked_heap *heap, const struct allocator_call *call, pid_t tid)
{
    struct free_checks *checks = heap->extension;
    const struct block *around = block_just_before(heap, call->old);
    struct heap_error error = {HEAP_INVALID_FREE,
                               .place = around ? NULL : impossible_place(heap, call->old)};

    if (around || error.place) {
        report_error(heap, call, tid, error, around);
        return;
    }
    memcpy(&checks->unexplained, call, allocator_call_size(call->depth));
    checks->tid = tid;

    origin_id freed_by = heap_origin_of(heap, call)->id;
    table_claim(&heap->blocks, call->old)->freed_by = freed_by;
}

static bool on_released(struct tracked_heap *heap, const struct allocator_call *call, pid_t tid)
{
    struct free_checks *checks = heap->extension;

    if (allocator_maps(call->allocator))
        return heap_on_released(heap, call, tid);

    struct block *block = table_find(&heap->blocks, call->old);
    checks->tid = 0;
    if (!block)
        check_unknown(heap, call, tid);
    else if (block->freed_by == 0)
        heap_release_block(heap, block, heap_origin_of(heap, call)->id);
    else if (!heap->has_gaps)
        report_error(heap, call, tid, (struct heap_error){HEAP_DOUBLE_FREE}, block);
    return false;
}

static remote_addr on_allocated(struct tracked_heap *heap, const struct allocation *allocation)
{
    struct free_checks *checks = heap->extension;

    if (!allocation->is_internal) /* glibc maps a page for its last words */
        checks->tid = 0;
    return heap_on_allocated(heap, allocation);
}

static void on_missed(struct tracked_heap *heap)
{
    struct report_context *context = frees_of(heap)->report.context;

    if (!heap->has_gaps)
        context->notice(context, "double frees go unseen from now on: generated code allocates");
    heap->has_gaps = true;
}

static void on_halted(struct tracked_heap *heap, pid_t tid UNUSED, bool has_exited UNUSED)
{
    const struct free_checks *checks = heap->extension;

    if (checks->tid == 0)
        return;
    table_each(block, &heap->blocks) {
        if (holds(block, checks->unexplained.old))
            report_error(heap, &checks->unexplained, checks->tid,
                         (struct heap_error){HEAP_INVALID_FREE}, block);
    }
}

static struct tracked_heap *open_heap(struct heap_listener *listener, pid_t pid, bool is_whole)
{
    struct tracked_heap *heap = heap_open(listener, pid, is_whole);

    heap->extension = NEW(struct free_checks);
    return heap;
}

static void close_heap(struct tracked_heap *heap)
{
    close_view(heap->extension);
    free(heap->extension);
    heap_close(heap);
}

static struct error *start(struct report *report)
{
    struct heap_frees *frees = REPORT_OF(struct heap_frees, report);
    const struct heap_settings *settings = report->settings;

    frees->listener = heap_listener(0, settings->depth);
    frees->listener.release_depth = settings->depth;
    frees->listener.open = open_heap;
    frees->listener.released = on_released;
    frees->listener.allocated = on_allocated;
    frees->listener.missed = on_missed;
    frees->listener.halted = on_halted;
    frees->listener.close = close_heap;
    frees->unwinder = names_new_unwinder();
    frees->errors = (struct heap_errors){report->context->json, report->context->verbose};
    settings->link->listener = &frees->listener;
    return NULL;
}

static void finish(struct report *report)
{
    struct heap_frees *frees = REPORT_OF(struct heap_frees, report);
    const struct heap_settings *settings = report->settings;
    auto_buffer struct buffer out = {0};

    heap_errors_add_summary(&frees->errors, &(struct heap_coverage){.frees_only = true}, &out);
    report_write(report, &out);
    settings->link->has_found_errors = heap_errors_were_found(&frees->errors);
    heap_errors_free(&frees->errors);
    unwinder_free(frees->unwinder);
}

const struct report_kind heap_frees_report = {
    .size = sizeof(struct heap_frees),
    .start = start,
    .finish = finish,
};
