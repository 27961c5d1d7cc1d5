#include "report/leaks/sites.h"

#include "report/wording.h"

#include <malloc.h>

enum { ROOM = 16 << 20 };

static size_t size_of(struct site *site)
{
    return sizeof *site + malloc_usable_size(site->stack);
}

static void free_site(struct site *site)
{
    free(site->stack);
    free(site);
}

static void forget_unused(struct sites *sites)
{
    struct map kept = {0};

    map_each(struct site, site, &sites->by_hash) {
        if (site->users > 0) {
            map_put(&kept, stack_hash(site->stack), site);
        } else {
            sites->size -= size_of(site);
            free_site(site);
        }
    }
    map_free(&sites->by_hash);
    sites->by_hash = kept;
    sites->misses_to_skip = kept.count;
}

struct site *sites_find(struct sites *sites, const struct stack *stack)
{
    if (!stack || stack->count == 0)
        return &sites->unknown;

    uint64_t hash = stack_hash(stack);
    struct site *site = map_get(&sites->by_hash, hash);
    if (site)
        return site;
    if (sites->misses_to_skip > 0)
        sites->misses_to_skip--;
    else if (sites->size > ROOM)
        forget_unused(sites);
    if (sites->size > ROOM)
        return &sites->unknown;
    site = NEW(struct site);
    site->stack = stack_copy(stack);
    sites->size += size_of(site);
    map_put(&sites->by_hash, hash, site);
    return site;
}

void sites_free(struct sites *sites)
{
    map_each(struct site, site, &sites->by_hash)
        free_site(site);
    map_free(&sites->by_hash);
}
