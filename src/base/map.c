/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

static size_t home_of(const struct map *map, uint64_t key)
{
    return (size_t)(hash_integer(key) >> 32) & (map->capacity - 1);
}

/* The entry that holds key, or the free one where it belongs. */
static inline struct map_entry *find(const struct map *map, uint64_t key)
{
    size_t at = home_of(map, key);

    while (map->entries[at].value && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static OUT_OF_LINE void grow(struct map *map)
{
    struct map old = *map;

    map->capacity = MAX(16, 2 * old.capacity);
    map->entries = xcalloc(map->capacity, sizeof *map->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void *map_get(const struct map *map, uint64_t key)
{
    return map->count > 0 ? find(map, key)->value : NULL;
}

void map_put(struct map *map, uint64_t key, void *value)
{
    if (2 * (map->count + 1) > map->capacity)
        grow(map);
    struct map_entry *entry = find(map, key);
    map->count += !entry->value;
    *entry = (struct map_entry){key, value};
}

void map_remove(struct map *map, uint64_t key)
{
    struct map_entry *removed = map->count > 0 ? find(map, key) : NULL;

    if (!removed || !removed->value)
        return;
    removed->value = NULL;
    map->count--;

    /* Entries that were probed past the hole would no longer be found: place them again. */
    size_t mask = map->capacity - 1;
    for (size_t at = (size_t)(removed - map->entries + 1) & mask; map->entries[at].value;
         at = (at + 1) & mask) {
        struct map_entry moved = map->entries[at];
        map->entries[at].value = NULL;
        *find(map, moved.key) = moved;
    }
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

void *map_next(const struct map *map, size_t *position)
{
    while (*position < map->capacity) {
        void *value = map->entries[(*position)++].value;
        if (value)
            return value;
    }
    return NULL;
}

void *map_next_left(const struct map *map, size_t *position)
{
    if (map->count == 0)
        return NULL;
    while (!map->entries[*position].value)
        *position = (*position + 1) & (map->capacity - 1);
    return map->entries[*position].value;
}
