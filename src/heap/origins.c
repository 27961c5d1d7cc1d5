#include "heap/origins.h"

#define FIRST_EPOCH_LENGTH (50 * MILLISECOND)
#define LONGEST_PAUSE SECOND

enum { FEWEST_RISES = 3 };

static uint64_t hash_callers(const remote_addr *callers, size_t depth)
{
    uint64_t hash = depth;

    for (size_t i = 0; i < depth; i++)
        hash = hash_integer((hash << 23 | hash >> 41) ^ callers[i]);
    return hash;
}

static struct origin_record *add_origin(struct origins *origins, uint64_t hash,
                                        const remote_addr *callers, size_t depth)
{
    struct origin_record *origin = xcalloc(1, sizeof *origin + depth * sizeof *callers);

    if (origins->unused_ids.count == 0) {
        vector_push(&origins->by_id, NULL);
        vector_push(&origins->unused_ids, (origin_id)origins->by_id.count);
    }
    origin->id = origins->unused_ids.items[--origins->unused_ids.count];
    origin->hash = hash;
    origin->depth = (uint16_t)depth;
    memcpy(origin->callers, callers, depth * sizeof *callers);
    origins->by_id.items[origin->id - 1] = origin;
    map_put(&origins->by_hash, hash, origin);
    return origin;
}

struct origin_record *origins_intern(struct origins *origins, const remote_addr *callers,
                                     size_t depth)
{
    uint64_t hash = hash_callers(callers, depth);

    return map_get(&origins->by_hash, hash) ?: add_origin(origins, hash, callers, depth);
}

static void join_epochs(struct origins *origins)
{
    map_each(struct origin_record, origin, &origins->by_hash)
        for (size_t i = 0; i < EPOCHS; i++)
            origin->peaks[i] =
                i < EPOCHS / 2 ? MAX(origin->peaks[2 * i], origin->peaks[2 * i + 1]) : 0;
    origins->joins++;
    origins->epoch /= 2;
}

static void pass_time(struct origins *origins, nanoseconds time)
{
    if (origins->latest != 0 && time > origins->latest)
        origins->busy_time += MIN(time - origins->latest, LONGEST_PAUSE);
    origins->latest = MAX(origins->latest, time);
    while (origins->busy_time >= (origins->epoch + 1) * (FIRST_EPOCH_LENGTH << origins->joins))
        if (++origins->epoch == EPOCHS)
            join_epochs(origins);
}

void origins_add_bytes(struct origins *origins, struct origin_record *origin, uint64_t bytes,
                       nanoseconds time)
{
    pass_time(origins, time);
    origin->first_seen = origin->first_seen ?: time;
    origin->live_bytes += bytes;
    origin->peaks[origins->epoch] = MAX(origin->peaks[origins->epoch], origin->live_bytes);
}

/* A bounded cache sets a record now and then too, but a slight one. An array that doubles sets few,
 * the last of them as early as half way. */
bool origin_is_growing(const struct origins *origins, const struct origin_record *origin)
{
    unsigned epochs = origins->epoch + 1, half = epochs / 2;
    unsigned rises = 0, late_rises = 0, first_rise = 0, last_rise = 0;
    uint64_t record = 0, early_record = 0;

    for (unsigned i = 0; i < epochs; i++) {
        if (origin->peaks[i] <= record)
            continue;
        record = origin->peaks[i];
        first_rise = rises++ == 0 ? i : first_rise;
        last_rise = i;
        late_rises += i >= half;
        early_record = i + origin->is_resized < half ? record : early_record;
    }

    bool is_recent = origin->is_resized ? last_rise + 1 >= half : 4 * (last_rise + 1) > 3 * epochs;
    bool is_marked = origin->live_bytes > early_record + early_record / 8 ||
                     (late_rises > FEWEST_RISES && late_rises + 1 >= epochs - half);
    return rises >= FEWEST_RISES && 4 * (last_rise - first_rise + 1) >= epochs && is_recent &&
           is_marked && origin->live_bytes >= record - record / 4;
}

void origins_sweep(struct origins *origins)
{
    vector_each(place, &origins->by_id) {
        struct origin_record *origin = *place;
        if (origin && origin->is_used) {
            origin->is_used = false;
        } else if (origin) {
            map_remove(&origins->by_hash, origin->hash);
            vector_push(&origins->unused_ids, origin->id);
            free(origin);
            *place = NULL;
        }
    }
}

void origins_free(struct origins *origins)
{
    vector_each(origin, &origins->by_id)
        free(*origin);
    vector_free(&origins->by_id);
    vector_free(&origins->unused_ids);
    map_free(&origins->by_hash);
}
