/* Chooses numbers and bytes: mostly plausible ones, and the edge cases when a choice is odd. */
#include "generator.h"

enum { SWEPT_RANGE = 320, SWEPT_NEIGHBOURS = 4, SWEPT_FIELD_VALUES = 64 };

#define PICK(generator, ...)                                 \
    __extension__({                                          \
        static const uint64_t choices[] = {__VA_ARGS__};     \
        choices[random_below(generator, COUNT_OF(choices))]; \
    })

/* SplitMix64. */
uint64_t random_bits(struct generator *generator)
{
    uint64_t bits = generator->random += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint64_t random_below(struct generator *generator, uint64_t limit)
{
    return random_bits(generator) % MAX(limit, 1);
}

bool chance(struct generator *generator, unsigned percent)
{
    return random_below(generator, 100) < percent;
}

bool odd(struct generator *generator)
{
    return chance(generator, generator->oddness);
}

static uint64_t random_bit(struct generator *generator, const struct type *type)
{
    return UINT64_C(1) << random_below(generator, UINT64_C(8) * type->size);
}

static uint64_t choose_extreme(struct generator *generator, const struct type *type)
{
    uint64_t all = extend(UINT64_MAX, type->size, false);

    switch (random_below(generator, 8)) {
    case 0:
        return all;
    case 1:
        return all / 2 + random_below(generator, 2);
    case 2:
        return random_bit(generator, type);
    case 3:
        return PICK(generator, -2, -100, -4095, 0xffff, 0xffffffff, 0x80000000, 1000000000);
    case 4:
        return random_bits(generator) << 32 | random_below(generator, 8);
    default:
        return random_bits(generator);
    }
}

uint64_t choose_integer(struct generator *generator, const struct type *type)
{
    if (odd(generator))
        return choose_extreme(generator, type);
    if (type->role == ROLE_DIRFD && chance(generator, 30))
        return (uint64_t)-100;
    if (type->role != ROLE_NONE)
        return random_below(generator, 7) - 1;
    if (chance(generator, 15))
        return 0;
    if (chance(generator, 20))
        return PICK(generator, 8, 16, 24, 28, 32, 48, 64, 128, 256, 1024, 4096);
    return random_below(generator, UINT64_C(2) << random_below(generator, 8));
}

static const struct constant *any_constant(struct generator *generator, const struct type *type)
{
    static const struct constant none;

    return type->count ? &type->constants[random_below(generator, type->count)] : &none;
}

uint64_t choose_constant(struct generator *generator, const struct type *type)
{
    uint64_t value = any_constant(generator, type)->value;

    if (type->kind == TYPE_ENUM) {
        if (type->role != ROLE_NONE || ((type->traits & TYPE_NUMERIC) && chance(generator, 50)))
            return choose_integer(generator, type);
        if (!odd(generator))
            return value;
        return chance(generator, 30)   ? value | random_bit(generator, type)
               : chance(generator, 40) ? random_below(generator, 64)
                                       : choose_extreme(generator, type);
    }
    if (chance(generator, 15))
        value = 0;
    while (chance(generator, 40))
        value |= any_constant(generator, type)->value;
    if (odd(generator))
        value = chance(generator, 50) ? value | random_bit(generator, type)
                                      : choose_extreme(generator, type);
    return value;
}

/* Around the string limit, and the limits that the kernel has for names. */
uint64_t choose_length(struct generator *generator, size_t element_size)
{
    if (odd(generator))
        return PICK(generator, 0, 0, 31, 32, 33, 34);
    if (element_size > 1)
        return 1 + random_below(generator, 3);
    if (odd(generator))
        return PICK(generator, 15, 16, 63, 64, 255, 256, 257, 300);
    return random_below(generator, 20);
}

uint8_t choose_byte(struct generator *generator, unsigned style, size_t index)
{
    static const char awkward[] = "\0\0\0\1\t\n\v\f\r\33\"\\<>0789a \177\200\377";

    switch (style) {
    case 0:
        return 0xff;
    case 1:
        return (uint8_t)(0x80 + index);
    case 2:
        return (uint8_t)random_bits(generator);
    case 3:
        return (uint8_t)awkward[random_below(generator, sizeof awkward - 1)];
    default:
        return (uint8_t)('a' + index % 26);
    }
}

size_t cursor_get(const struct generator *generator, const void *key)
{
    return (uintptr_t)map_get(&generator->cursors, (uintptr_t)key);
}

void cursor_advance(struct generator *generator, const void *key)
{
    map_put(&generator->cursors, (uintptr_t)key, (void *)(cursor_get(generator, key) + 1));
    generator->covered_more = true;
}

/* Every bit; then for an enum the small numbers and those next to a known one, and for flags the
 * small values of each field. */
static bool swept_value(const struct type *type, size_t index, uint64_t *value)
{
    size_t bits = (size_t)8 * type->size;

    if (index < bits) {
        *value = UINT64_C(1) << index;
        return true;
    }
    index -= bits;
    if (type->kind == TYPE_ENUM) {
        *value = index;
        if (index < SWEPT_RANGE)
            return true;
        index -= SWEPT_RANGE;
        if (index / SWEPT_NEIGHBOURS >= type->count)
            return false;
        *value = type->constants[index / SWEPT_NEIGHBOURS].value + index % SWEPT_NEIGHBOURS;
        *value -= index % SWEPT_NEIGHBOURS == 0;
        return true;
    }
    for (size_t i = 0; i < type->count; i++) {
        uint64_t field = type->constants[i].field;
        if (field == 0 || (i > 0 && field == type->constants[i - 1].field))
            continue;
        *value = index * (field & -field) & field;
        if (index < SWEPT_FIELD_VALUES)
            return true;
        index -= SWEPT_FIELD_VALUES;
    }
    return false;
}

bool next_constant(const struct generator *generator, const struct type *type, uint64_t *value)
{
    size_t index = cursor_get(generator, type->constants);

    if (generator->sweeping)
        return swept_value(type, index, value);
    if (index < type->count)
        *value = type->constants[index].value;
    return index < type->count;
}
