/* Fills registers and memory with a value of a described type. */
#include "generator.h"

#include <limits.h>
#include <string.h>

enum { MAX_DEPTH = 6, MAX_FILLED_ELEMENTS = 40, MAX_SOUP_WORDS = 40 };

static void store(struct spot spot, const struct type *type, uint64_t value)
{
    spot_store(spot, type->size, type->traits, value, UINT64_MAX);
}

static void fill_pattern(struct generator *generator, struct spot spot, size_t size, unsigned style)
{
    for (size_t i = 0; i < MIN(size, SLOT_ROOM); i++)
        spot_store(spot_offset(spot, i), 1, 0, choose_byte(generator, style, i), UINT64_MAX);
}

static void fill_garbage(struct generator *generator, struct spot spot, size_t size)
{
    fill_pattern(generator, spot, size, (unsigned)random_below(generator, PATTERN_STYLES));
}

static void fill_constant(struct generator *generator, const struct type *type, struct spot spot)
{
    uint64_t value = choose_constant(generator, type);
    bool is_next = generator->covering && next_constant(generator, type, &value);

    store(spot, type, value);
    if (is_next && spot_load(spot, type->size, type->traits) == extend(value, type->size, false)) {
        spot_pin(spot, type->size, type->traits, UINT64_MAX);
        cursor_advance(generator, type->constants);
    }
}

/* The length that an expression has after steering it, unless this one is to be wrong. */
static size_t settle_length(struct generator *generator, const struct frame *frame,
                            const struct expr *expr, uint64_t length)
{
    if (!odd(generator))
        steer(generator, frame, expr, length);

    uint64_t actual = (uint64_t)expr_value(generator, frame, expr);
    return actual <= SLOT_ROOM ? actual : length;
}

static void fill_bytes(struct generator *generator, const struct frame *frame,
                       const struct type *type, struct spot spot)
{
    bool terminated = type->traits & TYPE_TERMINATED;
    size_t text = choose_length(generator, 1), room = text + 1;

    if (type->role == ROLE_PATH && odd(generator) && chance(generator, 20))
        text = PATH_MAX - 2 + random_below(generator, 4);
    if (type->expr)
        room = settle_length(generator, frame, type->expr, text + terminated);
    if (terminated && type->size > 0 && type->size < PATH_MAX && odd(generator))
        text = room - random_below(generator, 2);
    if (terminated && spot.offset == 0 && text < room + 2 && chance(generator, 80))
        room = text + 1; /* a string that is pointed to need not have all its room */

    fill_pattern(generator, spot, terminated ? MIN(text, room) : room,
                 (unsigned)random_below(generator, BYTE_STYLES));
    if (!terminated && room > 0 && chance(generator, 25))
        spot_store(spot_offset(spot, room - 1), 1, 0, 0, UINT64_MAX);
    spot_reserve(spot, room);
}

static void fill_array(struct generator *generator, const struct frame *frame,
                       const struct type *type, struct spot spot)
{
    size_t size = type->inner->size;
    size_t count = settle_length(generator, frame, type->expr, choose_length(generator, size));

    for (size_t i = 0; i < MIN(count, MAX_FILLED_ELEMENTS); i++)
        fill(generator, frame, type->inner, spot_offset(spot, i * size));
    spot_reserve(spot, count * size);
}

/* Exactly as far as the object goes, to catch reading too much; or with room after it; or cut. */
static remote_addr place(struct generator *generator, struct object *object)
{
    size_t size = object->size;

    if (size > 0 && odd(generator) && chance(generator, 60))
        return object_place(generator, object,
                            chance(generator, 50) ? size - 1 : random_below(generator, size));
    return object_place(generator, object,
                        chance(generator, 50) && !generator->covering ? size : SLOT_ROOM);
}

static remote_addr choose_bad_address(struct generator *generator)
{
    return chance(generator, 50)   ? 0
           : chance(generator, 70) ? unreadable_address()
                                   : random_bits(generator) | UINT64_C(0xf) << 60 | 0xfffff000;
}

static bool changes_during_call(const struct type *pointer)
{
    const struct type *target = pointer->inner;

    while (target->kind == TYPE_APPLY || (target->kind == TYPE_EXTERN && target->inner))
        target = target->inner;
    for (size_t i = 0; target->kind == TYPE_STRUCT && i < target->count; i++)
        if (target->members[i].traits & (MEMBER_EXIT | MEMBER_UPDATED))
            return true;
    return (pointer->traits & TYPE_IN) && (pointer->traits & TYPE_OUT);
}

/* A NULL pointee is memory of no known layout. */
static struct object *make_pointee(struct generator *generator, const struct frame *frame,
                                   const struct type *pointee);

static void fill_pointer(struct generator *generator, const struct frame *frame,
                         const struct type *type, struct spot spot)
{
    struct object *object = NULL;

    if (type->expr && !odd(generator))
        steer_condition(generator, frame, type->expr, true);
    if (!odd(generator) || chance(generator, 40))
        object = make_pointee(generator, frame, type->inner);
    store(spot, type, object ? place(generator, object) : choose_bad_address(generator));

    if (object && changes_during_call(type) && chance(generator, 60)) {
        struct object *after = make_pointee(generator, frame, type->reply ?: type->inner);
        if (after) {
            after->address = object->address;
            after->at_exit = true;
        }
    }
}

static remote_addr make_soup(struct generator *generator)
{
    struct object *object = make_pointee(generator, NULL, NULL);

    return object ? place(generator, object) : 0;
}

/* Memory of no known layout: a pattern, or else small numbers, zeros and pointers to more. */
static void fill_soup(struct generator *generator, struct spot spot)
{
    size_t word = generator->abi->word_size;
    size_t count = 1 + random_below(generator, MAX_SOUP_WORDS);

    if (chance(generator, 15 + 20 * generator->depth)) {
        fill_pattern(generator, spot, count * word, (unsigned)random_below(generator, BYTE_STYLES));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        struct spot at = spot_offset(spot, i * word);
        struct type piece = {.size = chance(generator, 50) ? word : 2U << chance(generator, 70)};

        spot_reserve(at, word);
        if (chance(generator, i < 8 ? 25 : 5))
            spot_store(at, word, 0, make_soup(generator), UINT64_MAX);
        else if (chance(generator, 75))
            for (size_t offset = 0; offset < word; offset += piece.size)
                store(spot_offset(at, offset), &piece, choose_integer(generator, &piece));
    }
}

static struct object *make_pointee(struct generator *generator, const struct frame *frame,
                                   const struct type *pointee)
{
    struct object *object = generator->depth < MAX_DEPTH ? object_new(generator) : NULL;

    if (!object)
        return NULL;
    generator->depth++;
    if (pointee)
        fill(generator, frame, pointee, (struct spot){object, 0});
    else
        fill_soup(generator, (struct spot){object, 0});
    generator->depth--;
    return object;
}

static void fill_address(struct generator *generator, const struct type *type, struct spot spot)
{
    struct object *object = chance(generator, 30) ? NULL : object_new(generator);

    if (object)
        fill_pattern(generator, (struct spot){object, 0}, 64, 1);
    store(spot, type,
          object ? object_place(generator, object, SLOT_ROOM) : choose_bad_address(generator));
}

static void fill_extern(struct generator *generator, const struct frame *frame,
                        const struct type *type, struct spot spot)
{
    if (type->inner)
        fill(generator, frame, type->inner, spot);
    else if (type->size == 0)
        fill_soup(generator, spot);
    else if (type->size > sizeof(uint64_t))
        fill_pattern(generator, spot, type->size, (unsigned)random_below(generator, BYTE_STYLES));
    else if (type->size >= generator->abi->word_size && chance(generator, 50))
        store(spot, type, make_soup(generator));
    else
        store(spot, type,
              chance(generator, 30) ? random_bits(generator) : choose_integer(generator, type));
}

static void fill_switch(struct generator *generator, const struct frame *frame,
                        const struct type *type, struct spot spot)
{
    const struct branch *wanted = &type->branches[random_below(generator, type->count)];
    bool at_random = type->count == 0 || chance(generator, 10 + 60 / (type->count + 1));

    for (size_t i = 0; generator->covering && i < type->count; i++)
        if (cursor_get(generator, wanted) > 0 && cursor_get(generator, &type->branches[i]) == 0)
            wanted = &type->branches[i];
    steer(generator, frame, type->expr,
          at_random ? (uint64_t)expr_value(generator, frame, type->expr) : wanted->value);

    const struct branch *branch = branch_find(type->branches, type->count,
                                              (uint64_t)expr_value(generator, frame, type->expr));
    if (branch && generator->covering && cursor_get(generator, branch) == 0) {
        cursor_advance(generator, branch);
        generator->new_branches++;
    }
    if (branch || type->inner)
        fill(generator, frame, branch ? branch->type : type->inner, spot);
}

/* All of it, or up to one of its fields, or a size that no version of it had. */
static uint64_t choose_struct_size(struct generator *generator, const struct type *type)
{
    if (odd(generator))
        return chance(generator, 50)   ? type->size + 1 + random_below(generator, 40)
               : chance(generator, 80) ? random_below(generator, type->size)
                                       : MIN_PAGE_SIZE + random_below(generator, 2);
    if (type->count == 0 || generator->covering || chance(generator, 60))
        return type->size;
    return type->members[random_below(generator, type->count)].offset;
}

static void fill_record(struct generator *generator, const struct frame *outer,
                        const struct type *type, struct spot spot)
{
    struct frame frame = {spot, type, outer->applied, outer->caller};
    size_t size = type->size, reserved = spot.object->size;

    if (type->expr)
        size = settle_length(generator, &frame, type->expr, choose_struct_size(generator, type));
    if (odd(generator)) {
        fill_garbage(generator, spot, MAX(size, type->size));
        if (chance(generator, 50))
            return;
    }
    fill_members(generator, &frame, type->members, type->count, PASS_NUMBERS);
    fill_members(generator, &frame, type->members, type->count, PASS_DEPENDENTS);
    if (size > type->size && chance(generator, 50))
        fill_garbage(generator, spot_offset(spot, type->size), size - type->size);
    spot_reserve(spot, size);

    if (size < type->size && spot.offset == 0 && reserved == 0 && chance(generator, 50)) {
        memset(spot.object->bytes + size, 0, spot.object->size - size);
        memset(spot.object->pinned + size, 0, spot.object->size - size);
        spot.object->size = size;
    }
}

void fill(struct generator *generator, const struct frame *frame, const struct type *type,
          struct spot spot)
{
    switch (type->kind) {
    case TYPE_NONE:
    case TYPE_FLOAT:
        break;
    case TYPE_INTEGER:
        store(spot, type, choose_integer(generator, type));
        break;
    case TYPE_ADDRESS:
        fill_address(generator, type, spot);
        break;
    case TYPE_ENUM:
    case TYPE_FLAGS:
        fill_constant(generator, type, spot);
        break;
    case TYPE_BYTES:
        fill_bytes(generator, frame, type, spot);
        break;
    case TYPE_POINTER:
        fill_pointer(generator, frame, type, spot);
        break;
    case TYPE_ARRAY:
        fill_array(generator, frame, type, spot);
        break;
    case TYPE_STRUCT:
    case TYPE_PARTS:
    case TYPE_NOTATION:
        fill_record(generator, frame, type, spot);
        break;
    case TYPE_SWITCH:
        fill_switch(generator, frame, type, spot);
        break;
    case TYPE_APPLY:
        fill(generator, &(struct frame){.applied = type, .caller = frame}, type->inner, spot);
        break;
    case TYPE_EXTERN:
        fill_extern(generator, frame, type, spot);
        break;
    }
}

/* Makes a value on the side, and steers the member's expression to it. */
static void fill_computed(struct generator *generator, const struct frame *frame,
                          const struct member *member)
{
    const struct type *type = member->type;
    struct object *scratch = object_new(generator);

    if (!scratch || (type->kind == TYPE_INTEGER && frame->whole == NULL) || odd(generator))
        return;
    fill(generator, frame, type, (struct spot){scratch, 0});
    if (scratch->size > 0)
        steer(generator, frame, member->value, spot_load((struct spot){scratch, 0}, type->size, 0));
}

/* Whether a type holds only numbers, which the expressions of other members may read. */
static bool is_independent(const struct type *type)
{
    if (type->kind == TYPE_POINTER)
        return !type->expr && is_independent(type->inner);
    return !type->expr && type->kind != TYPE_APPLY;
}

void fill_members(struct generator *generator, const struct frame *frame,
                  const struct member *members, size_t count, enum pass pass)
{
    for (const struct member *member = members; member < members + count; member++) {
        bool early = !member->value && !member->condition && is_independent(member->type);
        bool mostly_zero = (member->traits & MEMBER_NONZERO) ||
                           ((member->traits & MEMBER_HIDDEN) && strcmp(member->name, "_") == 0);

        if (early != (pass == PASS_NUMBERS))
            continue;
        if (mostly_zero && !generator->covering && !odd(generator) && chance(generator, 70))
            continue;
        if (member->condition && chance(generator, generator->depth > 0 ? 70 : 40))
            steer_condition(generator, frame, member->condition, true);

        /* Of the members of a union, the one that is shown must have the last word. */
        bool shown = !member->condition || expr_value(generator, frame, member->condition);
        bool shared = (member > members && member[-1].offset == member->offset) ||
                      (member + 1 < members + count && member[1].offset == member->offset);
        if (member->value && shown)
            fill_computed(generator, frame, member);
        else if (!member->value && (shown || !shared))
            fill(generator, frame, member->type, spot_offset(frame->record, member->offset));
    }
}
