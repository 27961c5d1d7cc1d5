/* What ptrace reports about another thread. */
#include "decode/types/common.h"

#include <elf.h>

EXTERN_TYPE(register_set)
{
    uint64_t size = parameters[1];
    const struct type *type =
        parameters[0] == NT_PRSTATUS ? TYPE(general_registers) : TYPE(float_registers);
    struct value *registers = decode_type(decoder, type, place, MIN(size, type->size));

    if (registers->kind == VALUE_STRUCT && size > type->size)
        registers->traits |= VALUE_TRUNCATED;
    return registers;
}

EXTERN_TYPE(filled_register_buffer)
{
    const struct type *type = TYPE(register_buffer);
    struct value *unread = place_load(decoder, &place, type->size);

    if (unread)
        return unread;

    uint64_t room = place_field(place, type, "iov_len");
    struct value *buffer = decode_type(decoder, type, place_at(place.address, PHASE_EXIT),
                                       decoder->failed ? 0 : parameters[0]);
    if (buffer->kind != VALUE_STRUCT || buffer->last->number == room)
        return buffer;

    struct value *changed = value_new(decoder->arena, VALUE_STRUCT);
    struct value *length = value_integer(decoder->arena, buffer->last->number, 0);
    value_add(changed, "iov_base", buffer->first);
    value_add(changed, "iov_len",
              value_changed(decoder->arena, value_integer(decoder->arena, room, 0), length));
    return changed;
}

EXTERN_TYPE(seccomp_metadata)
{
    const struct type *request = TYPE(seccomp_metadata_request);
    const struct type *reply = TYPE(seccomp_metadata_reply);
    struct value *metadata = decode_type(decoder, request, place);
    uint64_t size = decoder->failed ? 0 : decoder->call->result;

    if (metadata->kind != VALUE_STRUCT)
        return metadata;
    if (decoder->phase == PHASE_ENTRY) {
        value_add(metadata, NULL, decode_pending(decoder));
        return metadata;
    }
    if (size <= request->size)
        return metadata;

    struct value *rest =
        decode_type(decoder, reply, place_at(place.address + request->size, PHASE_EXIT));
    if (size < request->size + reply->size || rest->kind != VALUE_STRUCT) {
        struct value *unknown = value_notation(decoder->arena, "???");
        unknown->meaning = value_unread(decoder->arena, place.address + request->size);
        unknown->traits = VALUE_NAMELESS;
        value_add(metadata, "flags", unknown);
        return metadata;
    }
    value_adopt(metadata, rest);
    if (size > request->size + reply->size)
        metadata->traits |= VALUE_TRUNCATED;
    return metadata;
}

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
