/* What ptrace reports about another thread. */
#include "decode/types/common.h"

EXTERN_TYPE(user_area_offset)
{
    const struct type *fields = TYPE(user_area_field);
    uint64_t offset = place_unsigned(place, 0, decoder->abi->word_size);
    struct value *address = value_address(decoder->arena, offset);
    size_t index = fields->count;

    if (index == 0 || offset > fields->constants[index - 1].value)
        return address;
    while (fields->constants[--index].value > offset)
        continue;

    const struct constant *field = &fields->constants[index];
    struct value *sum = value_notation(decoder->arena, offset == field->value ? "%" : "%+%");
    value_add_name(decoder->arena, sum, field->name);
    value_add(sum, NULL, value_integer(decoder->arena, offset - field->value, 0));
    sum->raw = sum->meaning = address;
    return sum;
}

EXTERN_TYPE(ptrace_syscall_error)
{
    uint64_t result = place_unsigned(place, 0, sizeof result);

    return decode_negated_errno(decoder, value_integer(decoder->arena, result, VALUE_SIGNED));
}
