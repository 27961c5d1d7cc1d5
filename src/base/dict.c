#include "base/dict.h"

#include "base/hash.h"

struct link {
    const char *key;
    void *value;
    struct link *next;
};

void *dict_get(const struct dict *dict, const char *key)
{
    for (struct link *link = map_get(&dict->chains, hash_text(HASH_START, key)); link;
         link = link->next)
        if (strcmp(link->key, key) == 0)
            return link->value;
    return NULL;
}

void dict_put(struct dict *dict, const char *key, void *value)
{
    uint64_t chain = hash_text(HASH_START, key);
    struct link *link = ARENA_NEW(&dict->arena, struct link);

    link->key = arena_copy(&dict->arena, key, strlen(key));
    link->value = value;
    link->next = map_get(&dict->chains, chain);
    map_put(&dict->chains, chain, link);
}

const char *dict_intern(struct dict *dict, const char *text)
{
    char *kept = dict_get(dict, text);

    if (!kept) {
        kept = arena_copy(&dict->arena, text, strlen(text));
        dict_put(dict, text, kept);
    }
    return kept;
}

void dict_free(struct dict *dict)
{
    map_free(&dict->chains);
    arena_free(&dict->arena);
}
