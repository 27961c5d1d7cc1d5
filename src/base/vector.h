/* A growing array of any type. A zeroed vector is empty and ready. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include "base/base.h"

#include <string.h>

#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Moves the items, so pointers to them go stale. */
#define vector_push(vector, ...)                                                                \
    do {                                                                                        \
        __auto_type grown_ = (vector);                                                          \
        if (grown_->count == grown_->capacity) {                                                \
            grown_->capacity = 2 * grown_->capacity + 4;                                        \
            grown_->items =                                                                     \
                xreallocarray(grown_->items, grown_->capacity, sizeof(typeof(*grown_->items))); \
        }                                                                                       \
        grown_->items[grown_->count] = (__VA_ARGS__);                                           \
        grown_->count++;                                                                        \
    } while (0)

/* Keeps the order of the rest. */
#define vector_remove(vector, index)                                       \
    do {                                                                   \
        __auto_type shrunk_ = (vector);                                    \
        size_t at_ = (index);                                              \
        shrunk_->count--;                                                  \
        memmove(shrunk_->items + at_, shrunk_->items + at_ + 1,            \
                (shrunk_->count - at_) * sizeof(typeof(*shrunk_->items))); \
    } while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

/* item points to each element in turn. */
#define vector_each(item, vector)                                                                  \
    for (__auto_type item = (vector)->items; (item) && (item) < (vector)->items + (vector)->count; \
         (item)++)

#define vector_sort(vector, compare)                                                            \
    do {                                                                                        \
        if ((vector)->count > 1)                                                                \
            qsort((vector)->items, (vector)->count, sizeof(typeof(*(vector)->items)), compare); \
    } while (0)

/* The item of a sorted vector for which compare(key, item) is 0, or NULL. */
#define vector_search(vector, key, compare)                                \
    ((vector)->count == 0 ? NULL                                           \
                          : bsearch(key, (vector)->items, (vector)->count, \
                                    sizeof(typeof(*(vector)->items)), compare))

/* How many items meet the condition, in a vector where those come first. item points to each that
 * is tried. */
#define vector_partition(item, vector, condition)             \
    __extension__({                                           \
        size_t low_ = 0;                                      \
        for (size_t high_ = (vector)->count; low_ < high_;) { \
            size_t middle_ = (low_ + high_) / 2;              \
            __auto_type item = &(vector)->items[middle_];     \
            if (condition)                                    \
                low_ = middle_ + 1;                           \
            else                                              \
                high_ = middle_;                              \
        }                                                     \
        low_;                                                 \
    })

#define vector_free(vector) (free((vector)->items), (void)memset(vector, 0, sizeof *(vector)))

/* For sorting: -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
