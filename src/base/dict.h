/* A hash table from strings to pointers. */
#ifndef BASE_DICT_H
#define BASE_DICT_H

#include "base/arena.h"
#include "base/map.h"

/* A zeroed dict is empty and ready. */
struct dict {
    struct map chains; /* by hash */
    struct arena arena;
};

/* NULL when key is absent. */
void *dict_get(const struct dict *dict, const char *key);

/* Adds or replaces. The key is copied. */
void dict_put(struct dict *dict, const char *key, void *value);

/* A copy of the text that lasts as long as the table, and is the same for equal texts. */
const char *dict_intern(struct dict *dict, const char *text);
void dict_free(struct dict *dict);

#endif
