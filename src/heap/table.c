#include "heap/table.h"

enum { SMALLEST_CAPACITY = 1 << 10, MOST_FREED_KEPT = 1 << 16 };

static struct block *slot_for(const struct block_table *table, remote_addr address)
{
    size_t slot = (size_t)((unsigned __int128)hash_integer(address) * table->capacity >> 64);

    while (table->slots[slot].address != address && table->slots[slot].address != 0)
        slot = slot + 1 == table->capacity ? 0 : slot + 1;
    return &table->slots[slot];
}

struct block *table_find(const struct block_table *table, remote_addr address)
{
    struct block *block = table->capacity > 0 ? slot_for(table, address) : NULL;

    return block && block->address != 0 ? block : NULL;
}

static void rebuild(struct block_table *table)
{
    struct block_table old = *table;
    size_t freed = 0;

    table_each(block, &old)
        freed += block->freed_by != 0;

    bool keeps_freed = freed <= MOST_FREED_KEPT;
    table->used -= keeps_freed ? 0 : freed;
    table->capacity = MAX(2 * table->used, keeps_freed ? SMALLEST_CAPACITY : MOST_FREED_KEPT);
    table->slots = xcalloc(table->capacity, sizeof *table->slots);
    table_each(block, &old) {
        if (keeps_freed || block->freed_by == 0)
            *slot_for(table, block->address) = *block;
    }
    free(old.slots);
}

struct block *table_claim(struct block_table *table, remote_addr address)
{
    if (5 * table->used >= 4 * table->capacity)
        rebuild(table);

    struct block *block = slot_for(table, address);
    table->used += block->address == 0;
    block->address = address;
    return block;
}
