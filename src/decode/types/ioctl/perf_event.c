/* The list of BPF programs that are attached to a performance counter. */
#include "decode/types/ioctl/common.h"

EXTERN_TYPE(perf_program_query)
{
    struct value *room = decode_type(decoder, TYPE(uint), place);

    if (room->kind == VALUE_UNREAD)
        return room;

    struct value *query = value_new(decoder->arena, VALUE_STRUCT);
    struct value *reply =
        decode_type(decoder, TYPE(perf_program_list), place_at(place.address, PHASE_EXIT));
    value_add(query, "ids_len", room);
    if (decoder->failed || reply->kind == VALUE_UNREAD)
        query->traits |= VALUE_TRUNCATED;
    else
        add_reply(query, reply);
    return query;
}
