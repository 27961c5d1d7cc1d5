/* Decodes lists of members: structs, parts and notations. */
#include "decode/decoder.h"

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static struct value *decode_computed(struct decoder *decoder, const struct member *member,
                                     const struct scope *scope)
{
    exact_int number;
    enum evaluation outcome = evaluate(decoder, member->value, scope, &number);

    if (outcome != EVALUATED)
        return outcome == EVALUATION_PENDING ? decode_pending(decoder) : NULL;
    if ((member->traits & MEMBER_NONZERO) && number == 0)
        return NULL;
    return decode_number_in_scope(decoder, member->type, (uint64_t)number, scope);
}

/* The end of a sized struct can fall inside a field. The kernel takes the rest to be zero. */
static struct place pad(struct decoder *decoder, struct place place, size_t size)
{
    uint8_t *bytes = arena_zalloc(decoder->arena, size);

    place.bytes = place.size > 0 ? memcpy(bytes, place.bytes, place.size) : bytes;
    place.size = size;
    return place;
}

static struct value *decode_stored(struct decoder *decoder, const struct member *member,
                                   const struct scope *scope)
{
    struct place place = place_offset(scope->record, member->offset);

    if (place.size > 0 && place.size < member->type->size &&
        !(member->type->traits & TYPE_VARIABLE))
        place = pad(decoder, place, member->type->size);
    if ((member->traits & MEMBER_NONZERO) &&
        is_zero(place.bytes, MIN(place.size, member->type->size)))
        return NULL;
    return decode_in_scope(decoder, member->type, place, scope);
}

static OUT_OF_LINE struct value *
decode_qualified(struct decoder *decoder, const struct member *member, const struct scope *scope)
{
    exact_int shown = !(member->traits & MEMBER_HIDDEN);
    enum evaluation outcome = EVALUATED;

    if (shown && member->condition)
        outcome = evaluate(decoder, member->condition, scope, &shown);
    if (outcome == EVALUATION_PENDING)
        return decode_pending(decoder);
    if (outcome == EVALUATION_FAILED || !shown)
        return NULL;

    struct value *value = member->value ? decode_computed(decoder, member, scope)
                                        : decode_stored(decoder, member, scope);
    if (value && member->comment && value->kind != VALUE_PENDING)
        value->comment = decode_in_scope(decoder, member->comment,
                                         place_offset(scope->record, member->offset), scope);
    return value;
}

/* Most members are all there, and have nothing but a name and a type. */
static bool is_plain(const struct member *member, struct place record)
{
    return !(member->traits & (MEMBER_HIDDEN | MEMBER_NONZERO)) && !member->condition &&
           !member->value && !member->comment &&
           (size_t)member->offset + member->type->size <= record.size;
}

struct value *decode_member(struct decoder *decoder, const struct member *member,
                            const struct scope *scope)
{
    const struct type *type = member->type;
    const struct place *record = &scope->record;

    if (!is_plain(member, *record) || place_is_pending(decoder, *record))
        return decode_qualified(decoder, member, scope);
    if (type->kind == TYPE_POINTER)
        return decode_pointer(decoder, type, place_unsigned(*record, member->offset, type->size),
                              record->phase, scope);
    if (!type_is_scalar(type))
        return decode_qualified(decoder, member, scope);
    return decode_scalar(decoder, type,
                         (uint64_t)place_integer(*record, member->offset, type->size, type->traits),
                         record->phase);
}

static struct value *with_label(struct decoder *decoder, const char *label, struct value *value)
{
    struct value *labelled = value_notation(decoder->arena, "%=%");

    value_add_name(decoder->arena, labelled, label);
    labelled->meaning = value_add(labelled, NULL, value);
    labelled->traits = VALUE_NAMELESS;
    return labelled;
}

static OUT_OF_LINE void add_inline_member(struct value *parent, const struct member *member,
                                          struct value *value)
{
    if (value->first && (member->traits & MEMBER_LATE))
        value->first->traits |= VALUE_LATE;
    parent->traits |= value->traits & VALUE_TRUNCATED;
    value_adopt(parent, value);
}

void add_member(struct value *parent, const struct member *member, struct value *value)
{
    if (!value)
        return;
    if ((member->traits & MEMBER_INLINE) && value->kind == VALUE_STRUCT) {
        add_inline_member(parent, member, value);
        return;
    }
    if (member->traits != 0)
        value->traits |= (member->traits & MEMBER_NAMED ? VALUE_NAMED : 0) |
                         (member->traits & MEMBER_NAMELESS ? VALUE_NAMELESS : 0) |
                         (member->traits & MEMBER_LATE ? VALUE_LATE : 0) |
                         (member->traits & MEMBER_VARIES ? VALUE_VARIES : 0);
    value_add(parent, member->name, value);
}

/* A field that the call fills in comes from the struct as it is at exit, loaded once. */
static struct value *decode_exit_field(struct decoder *decoder, const struct member *field,
                                       const struct scope *scope, struct place *at_exit)
{
    struct scope later = *scope;

    if (decoder->phase == PHASE_ENTRY)
        return decode_pending(decoder);
    if (decoder->failed || place_load(decoder, at_exit, scope->record.size))
        return NULL;
    later.record = *at_exit;
    return decode_member(decoder, field, &later);
}

static struct value *decode_updated_field(struct decoder *decoder, const struct member *field,
                                          const struct scope *scope, struct place *at_exit)
{
    struct value *before = decode_member(decoder, field, scope);
    struct value *after = decode_exit_field(decoder, field, scope, at_exit);

    if (!before || !after || value_equal(before, after))
        return before;
    return value_changed(decoder->arena, before, after);
}

static struct value *decode_field(struct decoder *decoder, const struct member *field,
                                  const struct scope *scope, struct place *at_exit)
{
    struct value *value =
        field->traits & MEMBER_EXIT      ? decode_exit_field(decoder, field, scope, at_exit)
        : field->traits & MEMBER_UPDATED ? decode_updated_field(decoder, field, scope, at_exit)
                                         : decode_member(decoder, field, scope);

    if (!value || !field->label || value->kind == VALUE_PENDING)
        return value;
    return with_label(decoder, field->label, value);
}

static void add_fields(struct decoder *decoder, const struct type *type, const struct scope *scope,
                       struct value *value)
{
    struct place at_exit = place_at(scope->record.address, PHASE_EXIT);

    for (size_t i = 0; i < type->count; i++) {
        const struct member *field = &type->members[i];

        if (!field->value && field->offset + MIN(field->type->size, 1) > scope->record.size)
            continue; /* beyond the end of a sized struct */
        if ((field->traits & MEMBER_EXIT) && decoder->failed)
            continue;
        if ((field->traits & MEMBER_VERBOSE) && !decoder->options->all_fields)
            value->traits |= VALUE_TRUNCATED;
        else
            add_member(value, field, decode_field(decoder, field, scope, &at_exit));
    }
}

/* What a program newer than the description put after the known fields. */
static struct value *decode_excess(struct decoder *decoder, struct place place, size_t known,
                                   uint64_t size)
{
    struct place excess = place_offset(place, known);
    size_t length = MIN(size, MIN_PAGE_SIZE) - known;
    struct value *unread = place_load(decoder, &excess, length);

    if (unread) {
        struct value *unknown = value_notation(decoder->arena, "???");
        unknown->meaning = unread;
        return unknown;
    }
    if (is_zero(excess.bytes, length))
        return NULL;

    struct value *value = value_notation(decoder->arena, "/* bytes %..% */ %");
    value_add(value, "first", value_integer(decoder->arena, known, 0));
    value_add(value, "last", value_integer(decoder->arena, known + length - 1, 0));
    value_add(value, "bytes", decode_bytes(decoder, excess, length, TYPE_HEX));
    return value;
}

static struct value *new_record(struct decoder *decoder, const struct type *type, uint64_t self)
{
    if (type->kind == TYPE_NOTATION)
        return value_notation(decoder->arena, type->label);

    struct value *value =
        value_new(decoder->arena, type->kind == TYPE_PARTS ? VALUE_JOINED : VALUE_STRUCT);
    value->number = extend(self, type->size, false);
    if (type->kind == TYPE_PARTS)
        value->traits = number_traits(type) | (type->traits & TYPE_TOGETHER ? VALUE_TOGETHER : 0);
    if (type->traits & TYPE_COMMENTED)
        value->traits |= VALUE_COMMENTED | VALUE_TOGETHER;
    return value;
}

struct value *decode_record(struct decoder *decoder, const struct type *type, struct place place,
                            const struct scope *outer)
{
    struct scope scope = {.record = {.phase = place.phase}, .parameters = outer->parameters};
    exact_int size = type->size;
    enum evaluation outcome = type->expr ? evaluate(decoder, type->expr, &scope, &size) : EVALUATED;

    if (outcome != EVALUATED)
        return decode_unevaluated(decoder, outcome, place);

    size_t present = MIN((uint64_t)size, type->size);
    struct value *value = place_load(decoder, &place, present);
    if (value)
        return value;
    scope.record = place;
    scope.record.size = present;
    if (type->traits & TYPE_ZERO_EXTENDED)
        scope.record = pad(decoder, scope.record, type->size);
    if (type->kind != TYPE_STRUCT)
        scope.self = place_integer(place, 0, type->size, type->traits);

    value = new_record(decoder, type, (uint64_t)scope.self);
    add_fields(decoder, type, &scope, value);
    if ((type->traits & TYPE_EXCESS) && MIN((uint64_t)size, MIN_PAGE_SIZE) > type->size) {
        struct value *excess = decode_excess(decoder, place, type->size, (uint64_t)size);
        add_member(value, &(struct member){.name = "excess", .traits = MEMBER_NAMELESS}, excess);
    }
    if (type->kind == TYPE_NOTATION && (type->traits & TYPE_HEX))
        value->raw = value_integer(decoder->arena, (uint64_t)scope.self, VALUE_HEX);
    return value;
}
