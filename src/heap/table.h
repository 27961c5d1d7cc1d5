/* The blocks of one heap, by address: all that are live, and many that were freed lately. */
#ifndef HEAP_TABLE_H
#define HEAP_TABLE_H

#include "heap/origins.h"

struct block {
    remote_addr address; /* 0 in an empty slot */
    uint64_t size;
    origin_id origin;   /* 0 if it was not seen to be allocated */
    origin_id freed_by; /* 0 while it is live */
};

/* A zeroed table is empty and ready. It takes from 30 to 48 bytes a block. */
struct block_table {
    struct block *slots;
    size_t used, capacity;
};

/* NULL if there is none. */
struct block *table_find(const struct block_table *table, remote_addr address);

/* Finds the block, or adds a zeroed one. Others may move, and those that were freed may go. */
struct block *table_claim(struct block_table *table, remote_addr address);

#define table_each(block, table)                                             \
    for (struct block * (block) = (table)->slots;                            \
         (block) && (block) < (table)->slots + (table)->capacity; (block)++) \
        if ((block)->address != 0)

#endif
