/* Decodes a place as a type: picks the decoder for each kind, and follows pointers. */
#include "decode/decoder.h"

static bool needs_brackets(const struct type *pointer, const struct value *value)
{
    if (pointer->traits & TYPE_BARE)
        return false;
    switch (value->kind) {
    case VALUE_INTEGER:
    case VALUE_FLOAT:
    case VALUE_ADDRESS:
    case VALUE_ENUM:
    case VALUE_FLAGS:
    case VALUE_JOINED:
    case VALUE_NOTATION:
        return true;
    case VALUE_PENDING:
    case VALUE_UNREAD:
        return false;
    default:
        return pointer->inner->kind == TYPE_POINTER;
    }
}

static inline struct value *decode_pointee(struct decoder *decoder, const struct type *pointer,
                                           struct place *place, const struct scope *scope)
{
    bool replied = pointer->reply && place->phase == PHASE_EXIT;
    struct scope rephased;

    if (scope->record.phase != place->phase) {
        rephased = *scope;
        rephased.record.phase = place->phase;
        scope = &rephased;
    }

    struct value *value =
        decode_place(decoder, replied ? pointer->reply : pointer->inner, place, scope);
    if (value && needs_brackets(pointer, value))
        value->traits |= VALUE_BRACKETED;
    return value;
}

/* By default, what a call was to write is there unless it failed. */
static inline enum evaluation should_follow(struct decoder *decoder, const struct type *pointer,
                                            const struct scope *scope, exact_int *follow)
{
    if ((pointer->traits & TYPE_OUT) && decoder->phase == PHASE_ENTRY)
        return EVALUATION_PENDING;
    if (pointer->expr)
        return evaluate(decoder, pointer->expr, scope, follow);
    *follow = !(pointer->traits & TYPE_OUT) || !decoder->failed;
    return EVALUATED;
}

static inline struct value *decode_one_way(struct decoder *decoder, const struct type *pointer,
                                           struct place *place, const struct scope *scope)
{
    exact_int follow = 0;
    enum evaluation outcome = should_follow(decoder, pointer, scope, &follow);

    if (outcome != EVALUATED)
        return decode_unevaluated(decoder, outcome, *place);
    if (!follow || place->address == 0)
        return value_unread(decoder->arena, place->address);
    return decode_pointee(decoder, pointer, place, scope);
}

static OUT_OF_LINE struct value *decode_in_out(struct decoder *decoder, const struct type *pointer,
                                               remote_addr address, const struct scope *scope)
{
    struct place at_entry = place_at(address, PHASE_ENTRY), at_exit = place_at(address, PHASE_EXIT);
    struct value *before = address ? decode_pointee(decoder, pointer, &at_entry, scope)
                                   : value_unread(decoder->arena, 0);

    if (!before || before->kind == VALUE_UNREAD)
        return before;

    struct value *after = decode_one_way(decoder, pointer, &at_exit, scope);
    if (!after || after->kind == VALUE_UNREAD ||
        ((pointer->traits & TYPE_IF_CHANGED) && value_equal(before, after)))
        return before;
    if (!(pointer->traits & TYPE_LENGTH))
        return value_changed(decoder->arena, before, after);

    struct value *changed = value_changed(decoder->arena, before, after);
    changed->traits = before->traits & VALUE_BRACKETED;
    before->traits &= ~VALUE_BRACKETED;
    after->traits &= ~VALUE_BRACKETED;
    return changed;
}

struct value *decode_pointer(struct decoder *decoder, const struct type *pointer,
                             remote_addr address, enum phase phase, const struct scope *scope)
{
    if ((pointer->traits & TYPE_IN) && (pointer->traits & TYPE_OUT))
        return decode_in_out(decoder, pointer, address, scope);

    struct place place = place_at(address, pointer->traits & TYPE_OUT ? PHASE_EXIT : phase);
    return decode_one_way(decoder, pointer, &place, scope);
}

static OUT_OF_LINE struct value *decode_array(struct decoder *decoder, const struct type *type,
                                              struct place *place, uint64_t count,
                                              const struct scope *scope)
{
    struct array_walk walk = array_walk(decoder, *place, count, type->inner->size);

    if ((type->traits & TYPE_WHOLE) || (type->inner->role == ROLE_FD && decoder->options->all_fds))
        walk.limit = UINT64_MAX;
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_in_scope(decoder, type->inner, walk.element, scope));
    return walk.value;
}

/* The kinds whose expression must be evaluated first. */
static struct value *decode_dependent(struct decoder *decoder, const struct type *type,
                                      struct place *place, const struct scope *scope)
{
    exact_int number = UINT64_MAX;
    enum evaluation outcome =
        type->expr ? evaluate(decoder, type->expr, scope, &number) : EVALUATED;

    if (outcome != EVALUATED)
        return decode_unevaluated(decoder, outcome, *place);
    if (type->kind == TYPE_ARRAY)
        return decode_array(decoder, type, place, (uint64_t)number, scope);
    if (type->kind == TYPE_BYTES) {
        struct value *value = decode_bytes_at(decoder, place, (uint64_t)number, type->traits);
        value->role = type->role;
        return value;
    }

    const struct branch *branch = branch_find(type->branches, type->count, (uint64_t)number);
    const struct type *chosen = branch ? branch->type : type->inner;
    return chosen ? decode_place(decoder, chosen, place, scope) : NULL;
}

static OUT_OF_LINE struct value *decode_applied(struct decoder *decoder, const struct type *type,
                                                struct place *place, const struct scope *scope)
{
    uint64_t parameters[MAX_PARAMETERS] = {0};

    for (size_t i = 0; i < type->count; i++) {
        exact_int number;
        enum evaluation outcome = evaluate(decoder, type->arguments[i], scope, &number);
        if (outcome != EVALUATED)
            return decode_unevaluated(decoder, outcome, *place);
        parameters[i] = (uint64_t)number;
    }
    return decode_place(decoder, type->inner, place,
                        &(struct scope){.record.phase = place->phase, .parameters = parameters});
}

/* The kinds that are decoded from all of their bytes. */
static OUT_OF_LINE struct value *decode_loaded(struct decoder *decoder, const struct type *type,
                                               struct place *place, const struct scope *scope)
{
    struct value *instead = place_load(decoder, place, type->size);

    if (instead)
        return instead;
    switch (type->kind) {
    case TYPE_EXTERN:
        return type->code->decode(decoder, *place, scope->parameters);
    case TYPE_POINTER:
        return decode_pointer(decoder, type, place_unsigned(*place, 0, type->size), place->phase,
                              scope);
    case TYPE_FLOAT:
        return value_float(decoder->arena, place_unsigned(*place, 0, type->size), type->size);
    case TYPE_ADDRESS:
        return value_address(decoder->arena, place_unsigned(*place, 0, type->size));
    default:
        return decode_scalar(decoder, type,
                             (uint64_t)place_integer(*place, 0, type->size, type->traits),
                             place->phase);
    }
}

struct value *decode_place(struct decoder *decoder, const struct type *type, struct place *place,
                           const struct scope *scope)
{
    switch (type->kind) {
    case TYPE_NONE:
        return NULL;
    case TYPE_BYTES:
    case TYPE_ARRAY:
    case TYPE_SWITCH:
        return decode_dependent(decoder, type, place, scope);
    case TYPE_STRUCT:
    case TYPE_PARTS:
    case TYPE_NOTATION:
        return decode_record(decoder, type, *place, scope);
    case TYPE_APPLY:
        return decode_applied(decoder, type, place, scope);
    default:
        return decode_loaded(decoder, type, place, scope);
    }
}

struct value *decode_number_in_scope(struct decoder *decoder, const struct type *type,
                                     uint64_t number, const struct scope *scope)
{
    struct place place = {
        .bytes = (const uint8_t *)&number, .size = sizeof number, .phase = scope->record.phase};

    if (type_is_scalar(type) && type->size <= sizeof number && !place_is_pending(decoder, place))
        return decode_scalar(decoder, type,
                             (uint64_t)place_integer(place, 0, type->size, type->traits),
                             place.phase);

    /* Any other value may point to its bytes. */
    place.bytes = arena_copy(decoder->arena, &number, sizeof number);
    return decode_in_scope(decoder, type, place, scope);
}

struct value *decode_number(struct decoder *decoder, const struct type *type, uint64_t number)
{
    return decode_number_in_scope(decoder, type, number,
                                  &(struct scope){.record.phase = decoder->phase});
}
