/* A hash table from integers to pointers. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include "base/base.h"

struct map_entry {
    uint64_t key;
    void *value; /* NULL where the entry is free */
};

/* A zeroed map is empty and ready. */
struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

/* Its high bits are the best mixed. */
static inline uint64_t hash_integer(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15;
}

/* NULL when key is absent. */
void *map_get(const struct map *map, uint64_t key);

/* Adds or replaces. value must not be NULL. */
void map_put(struct map *map, uint64_t key, void *value);
void map_remove(struct map *map, uint64_t key);
void map_free(struct map *map);

/* The first value at or after *position, which it advances; NULL at the end. */
void *map_next(const struct map *map, size_t *position);

/* For a loop that removes each value that it is given, and perhaps others: one of those that are
 * left, or NULL. *position starts at 0. */
void *map_next_left(const struct map *map, size_t *position);

#define map_drain(type, value, map)                         \
    for (size_t position_ = 0, once_ = 1; once_; once_ = 0) \
        for (typeof(type) *(value); ((value) = map_next_left(map, &position_));)

/* Visits the values in no particular order. The map must not gain or lose keys meanwhile. */
#define map_each(type, value, map)                          \
    for (size_t position_ = 0, once_ = 1; once_; once_ = 0) \
        for (typeof(type) *(value); ((value) = map_next(map, &position_));)

#endif
