/* The types of scheduling that a description cannot express. */
#include "decode/types/common.h"
#include "decode/types/replies.h"

#include <errno.h>
#include <limits.h>

enum { CPU_SET_SHOWN = 1024 / CHAR_BIT, SCHED_ATTR_FIRST_SIZE = 48 };

EXTERN_TYPE(cpu_set)
{
    size_t size = MIN(parameters[0], CPU_SET_SHOWN);
    struct value *set = decoder->options->shallow ? value_unread(decoder->arena, place.address)
                                                  : place_load(decoder, &place, size);

    if (set)
        return set;
    set = value_new(decoder->arena, VALUE_ARRAY);
    set->traits = VALUE_SPACED | (size < parameters[0] ? VALUE_TRUNCATED : 0);
    for (size_t cpu = 0; cpu < size * CHAR_BIT; cpu++)
        if (place.bytes[cpu / CHAR_BIT] >> cpu % CHAR_BIT & 1)
            value_add(set, NULL, value_integer(decoder->arena, cpu, 0));
    return set;
}

/* A struct sched_attr begins with its size, where 0 stands for that of the first version. The
 * kernel answers a size that it cannot take by writing its own there. */
EXTERN_TYPE(sched_request)
{
    const struct type *type = TYPE(sched_attr);
    struct value *request = place_load(decoder, &place, sizeof(uint32_t));

    if (request)
        return request;

    uint64_t size = place_unsigned(place, 0, sizeof(uint32_t)) ?: SCHED_ATTR_FIRST_SIZE;
    uint64_t given = size < SCHED_ATTR_FIRST_SIZE ? sizeof(uint32_t) : size;
    request = decode_type(decoder, type, place, given, size, true);
    if (request->kind == VALUE_STRUCT && size > type->size)
        request->traits |= VALUE_TRUNCATED;
    if (decoder->phase == PHASE_EXIT && decoder->call->error != E2BIG)
        return request;

    struct place at_exit = place_at(place.address, PHASE_EXIT);
    return request_with_reply(decoder->arena, request,
                              decode_type(decoder, type, at_exit, sizeof(uint32_t), 0, false));
}

/* Unlike other notes of flags, this one has its names under -X raw too. */
EXTERN_TYPE(sched_policy_note)
{
    struct value *policy = decode_type(decoder, TYPE(sched_policy_and_flag), place);
    struct value *note = value_notation(decoder->arena, "%");

    if (!policy->first)
        return NULL;

    struct value *names = value_add(note, NULL, value_new(decoder->arena, VALUE_JOINED));
    value_adopt(names, policy);
    if (policy->rest != 0)
        value_add(names, NULL, value_integer(decoder->arena, policy->rest, VALUE_HEX));
    return note;
}

EXTERN_TYPE(io_priority)
{
    struct value *priority = decode_type(decoder, TYPE(io_priority_parts), place);
    struct value *number = decode_type(decoder, TYPE(int), place);

    return decode_io_priority(decoder, number, priority);
}
