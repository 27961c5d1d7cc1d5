/* Tables of descriptors.
 *
 * Close-on-exec can be set in half a dozen ways, so it is not followed: after an exec, the kernel
 * is asked which descriptors are left. */
#include "model/internal.h"

/* A server may have 100,000 sockets, and it waits while we look at them. */
enum { STOCK_IN_FULL = 256 };

typedef VECTOR(uint32_t) number_list;

struct descriptor_table *table_new(void)
{
    return table_hold(NEW(struct descriptor_table));
}

struct descriptor_table *table_hold(struct descriptor_table *table)
{
    table->references++;
    return table;
}

static void discard(struct model *model, struct descriptor *descriptor)
{
    NOTIFY(model, descriptor_closed, descriptor);
    file_release(model, descriptor->file);
    free(descriptor);
}

void table_release(struct model *model, struct descriptor_table *table)
{
    if (--table->references > 0)
        return;
    map_each(struct descriptor, descriptor, &table->by_number)
        discard(model, descriptor);
    map_free(&table->by_number);
    free(table);
}

static void close_one(struct model *model, struct descriptor_table *table, uint32_t number)
{
    struct descriptor *descriptor = map_get(&table->by_number, number);

    if (!descriptor)
        return;
    map_remove(&table->by_number, number);
    descriptor->until = model->now;
    discard(model, descriptor);
}

static void close_listed(struct model *model, struct descriptor_table *table, number_list *numbers)
{
    vector_each(number, numbers)
        close_one(model, table, *number);
    vector_free(numbers);
}

void descriptors_close(struct model *model, struct descriptor_table *table, uint32_t first,
                       uint32_t last)
{
    number_list numbers = {0};

    if (first == last) {
        close_one(model, table, first);
        return;
    }
    map_each(struct descriptor, descriptor, &table->by_number)
        if ((uint32_t)descriptor->number >= first && (uint32_t)descriptor->number <= last)
            vector_push(&numbers, (uint32_t)descriptor->number);
    close_listed(model, table, &numbers);
}

void descriptor_open(struct model *model, struct model_thread *thread, int number,
                     struct open_file *file, enum descriptor_origin origin, struct model_call *call)
{
    struct descriptor *descriptor = NEW(struct descriptor);

    *descriptor = (struct descriptor){number, origin, model->now, file};
    close_one(model, thread->descriptors, (uint32_t)number);
    map_put(&thread->descriptors->by_number, (uint32_t)number, descriptor);
    NOTIFY(model, descriptor_opened, thread, descriptor, call);
}

static struct open_file *adopt(struct model *model, struct model_thread *thread, int number,
                               enum descriptor_origin origin, bool in_full)
{
    struct descriptor *known = descriptor_find(thread->descriptors, number);
    struct open_file *file = known        ? known->file
                             : number < 0 ? NULL
                                          : file_identify(model, thread, number, NULL);

    if (file && in_full)
        file_complete(model, file, thread, number);
    if (file && !known)
        descriptor_open(model, thread, number, file, origin, NULL);
    return file;
}

struct open_file *descriptor_file(struct model *model, struct model_thread *thread, int number)
{
    return adopt(model, thread, number, DESCRIPTOR_UNSEEN, true);
}

void table_inherit(struct model *model, struct model_thread *heir,
                   const struct descriptor_table *table)
{
    map_each(struct descriptor, descriptor, &table->by_number)
        descriptor_open(model, heir, descriptor->number, file_hold(descriptor->file),
                        DESCRIPTOR_INHERITED, NULL);
}

void table_unshare(struct model *model, struct model_thread *thread)
{
    struct descriptor_table *shared = thread->descriptors;
    struct process *process = thread->process;
    bool is_alone = process->thread_count == 1;

    if (is_alone && process->descriptors != shared) {
        table_release(model, process->descriptors);
        process->descriptors = table_hold(shared);
    }
    if (shared->references == 1 + (size_t)(process->descriptors == shared))
        return;
    thread->descriptors = table_new();
    table_inherit(model, thread, shared);
    if (is_alone) {
        process->descriptors = table_hold(thread->descriptors);
        table_release(model, shared);
    }
    table_release(model, shared);
}

/* Leaves the kernel's list of ints in listed. */
static void prune(struct model *model, struct model_thread *thread, struct buffer *listed)
{
    struct map open = {0};
    number_list closed = {0};

    if (!thread->source->fact(thread->source, PHASE_EXIT, FACT_OPEN_FDS, 0, listed))
        return;
    for (size_t i = 0; i < listed->length / sizeof(int); i++)
        map_put(&open, (uint32_t)((int *)listed->bytes)[i], listed);
    map_each(struct descriptor, descriptor, &thread->descriptors->by_number)
        if (!map_get(&open, (uint32_t)descriptor->number))
            vector_push(&closed, (uint32_t)descriptor->number);
    map_free(&open);
    close_listed(model, thread->descriptors, &closed);
}

void table_prune(struct model *model, struct model_thread *thread)
{
    auto_buffer struct buffer listed = {0};

    prune(model, thread, &listed);
}

void table_take_stock(struct model *model, struct model_thread *thread,
                      enum descriptor_origin origin)
{
    auto_buffer struct buffer listed = {0};

    prune(model, thread, &listed);
    for (size_t i = 0; i < listed.length / sizeof(int); i++)
        adopt(model, thread, ((int *)listed.bytes)[i], origin, i < STOCK_IN_FULL);
}
