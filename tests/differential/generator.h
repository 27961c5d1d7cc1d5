/* What the parts of the generator share. It makes up one call at a time by walking a description:
 * numbers first, then the things that depend on them, steering the numbers to fit. */
#ifndef DIFFERENTIAL_GENERATOR_H
#define DIFFERENTIAL_GENERATOR_H

#include "base/map.h"
#include "desc/arithmetic.h"
#include "desc/lookup.h"
#include "script.h"

/* The registers, a result, or what one pointer points to. */
struct object {
    uint8_t bytes[SLOT_ROOM];
    uint8_t pinned[SLOT_ROOM]; /* the bits that something relies on, which no longer change */
    size_t size;
    remote_addr address; /* 0 if it is not in memory */
    bool at_exit;
};

struct spot {
    struct object *object;
    size_t offset;
};

/* What the names in an expression refer to. */
struct frame {
    struct spot record;
    const struct type *whole;   /* the parts or notation that is being filled */
    const struct type *applied; /* whose arguments, in the caller's frame, are the parameters */
    const struct frame *caller;
};

struct generator {
    const struct abi *abi;
    uint64_t random;
    unsigned oddness; /* the percentage of choices that go wrong on purpose */
    unsigned depth;   /* of pointers */

    bool covering;     /* each enum, flags and switch takes the next value that it has not had */
    bool sweeping;     /* those values are the ones that no description names */
    bool covered_more; /* in this call */
    size_t new_branches;
    struct map cursors; /* from constants and branches to how many values they have had */

    struct object registers, result;
    struct object slots[SLOT_COUNT];
    size_t slot_count;
};

/* choose.c */

uint64_t random_bits(struct generator *generator);
uint64_t random_below(struct generator *generator, uint64_t limit);
bool chance(struct generator *generator, unsigned percent);
bool odd(struct generator *generator);

uint64_t choose_integer(struct generator *generator, const struct type *type);
uint64_t choose_constant(struct generator *generator, const struct type *type);
uint64_t choose_length(struct generator *generator, size_t element_size);
uint8_t choose_byte(struct generator *generator, unsigned style, size_t index);
enum { PATTERN_STYLES = 3, BYTE_STYLES = 8 };

/* The next value that an enum or flags type is still to have; false if there is none. */
bool next_constant(const struct generator *generator, const struct type *type, uint64_t *value);
size_t cursor_get(const struct generator *generator, const void *key);
void cursor_advance(struct generator *generator, const void *key);

/* object.c */

static inline struct spot spot_offset(struct spot spot, size_t offset)
{
    return (struct spot){spot.object, spot.offset + offset};
}

void object_clear(struct object *object);

/* NULL once the slots have run out. */
struct object *object_new(struct generator *generator);

/* Gives the object an address, from which only `readable` bytes can be read. */
remote_addr object_place(struct generator *generator, struct object *object, size_t readable);
remote_addr unreadable_address(void);

void spot_reserve(struct spot spot, size_t size);
uint64_t spot_load(struct spot spot, size_t size, uint32_t traits);

/* Changes the bits of an integer that are in mask and are not pinned. */
void spot_store(struct spot spot, size_t size, uint32_t traits, uint64_t value, uint64_t mask);
void spot_pin(struct spot spot, size_t size, uint32_t traits, uint64_t mask);

/* steer.c */

exact_int expr_value(struct generator *generator, const struct frame *frame,
                     const struct expr *expr);

/* Tries to give an expression a value by changing what it reads, and pins that. */
void steer(struct generator *generator, const struct frame *frame, const struct expr *expr,
           uint64_t wanted);
void steer_condition(struct generator *generator, const struct frame *frame,
                     const struct expr *expr, bool wanted);

/* fill.c */

enum pass { PASS_NUMBERS, PASS_DEPENDENTS };

void fill(struct generator *generator, const struct frame *frame, const struct type *type,
          struct spot spot);
void fill_members(struct generator *generator, const struct frame *frame,
                  const struct member *members, size_t count, enum pass pass);

#endif
