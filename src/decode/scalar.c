/* Decodes integers, enums and flags. */
#include "decode/decoder.h"

unsigned number_traits(const struct type *type)
{
    if (type->traits & TYPE_HEX)
        return VALUE_HEX;
    if (type->traits & TYPE_OCTAL)
        return VALUE_OCTAL;
    return type->traits & TYPE_SIGNED ? VALUE_SIGNED : 0;
}

/* Only a decimal number is shown with its sign. */
static struct value *decode_integer(struct arena *arena, const struct type *type, uint64_t number)
{
    bool is_minus_one =
        (type->traits & TYPE_MINUS_ONE) && extend(number, type->size, true) == UINT64_MAX;
    unsigned traits = is_minus_one ? VALUE_SIGNED : number_traits(type);

    return value_integer(arena, extend(number, type->size, traits & VALUE_SIGNED), traits);
}

static OUT_OF_LINE void name_enum(struct arena *arena, struct value *value, const struct type *type,
                                  uint64_t number)
{
    const struct constant *constant = enum_find(type, number);

    value->kind = VALUE_ENUM;
    value->text = type->label;
    if (type->traits & TYPE_NUMERIC)
        value->traits |= VALUE_NUMERIC;
    while (constant && constant < type->constants + type->count && constant->value == number) {
        value_add_name(arena, value, constant->name);
        constant = type->traits & TYPE_ALTERNATIVES ? constant + 1 : NULL;
    }
}

static OUT_OF_LINE void name_flags(struct arena *arena, struct value *value,
                                   const struct type *type, uint64_t number)
{
    uint64_t named = 0;

    value->kind = VALUE_FLAGS;
    value->text = type->label;
    for (size_t i = 0; i < type->count; i++) {
        const struct constant *flag = &type->constants[i];

        /* A name for zero stands for every bit being clear. */
        uint64_t mask = flag->field ?: flag->value ?: UINT64_MAX;
        if (!(named & mask) && (number & mask) == flag->value) {
            value_add_name(arena, value, flag->name);
            named |= mask;
        }
    }
    value->rest = value->number & ~named;
}

struct value *decode_scalar(struct decoder *decoder, const struct type *type, uint64_t number,
                            enum phase phase)
{
    struct value *value = decode_integer(decoder->arena, type, number);

    if (type->kind == TYPE_ENUM)
        name_enum(decoder->arena, value, type, number);
    else if (type->kind == TYPE_FLAGS)
        name_flags(decoder->arena, value, type, number);
    if (type->traits & TYPE_CHARACTER)
        value->traits |= VALUE_CHARACTER;
    if (type->traits & TYPE_COMMENTED)
        value->traits |= VALUE_COMMENTED;
    value->role = type->role;
    if (type->role == ROLE_NONE || (decoder->options->fds | decoder->options->pids) == 0)
        return value;
    if (value_is_fd(value))
        decode_fd_referent(decoder, value, 0, phase);
    else
        decode_id_referent(decoder, value, phase);
    return value;
}
