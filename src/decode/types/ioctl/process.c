/* The arguments of seccomp's and pidfd's ioctls, where they show what a call changed. */
#include "decode/types/exchange.h"

EXTERN_TYPE(seccomp_notification)
{
    const struct type *type = TYPE(seccomp_notif);
    struct value *instead = place_load(decoder, &place, type->size);

    if (instead)
        return instead;

    struct value *after = decoder->failed
                              ? value_unread(decoder->arena, place.address)
                              : decode_type(decoder, type, place_at(place.address, PHASE_EXIT));
    if (place_is_zeroed(place))
        return after;
    return value_changed(decoder->arena, decode_type(decoder, type, place), after);
}

EXTERN_TYPE(pidfd_query)
{
    struct value *asked = decode_type(decoder, TYPE(pidfd_info_fields), place);

    if (asked->kind == VALUE_UNREAD)
        return asked;

    struct value *query = value_new(decoder->arena, VALUE_STRUCT);
    struct value *reply =
        decode_type(decoder, TYPE(pidfd_info), place_at(place.address, PHASE_EXIT), parameters[0]);
    if (reply->kind == VALUE_PENDING) {
        value_add(query, "mask", value_changed(decoder->arena, asked, reply));
    } else if (decoder->failed || reply->kind == VALUE_UNREAD) {
        value_add(query, "mask", asked);
    } else {
        struct value *given = decode_number(decoder, TYPE(pidfd_info_fields), reply->first->number);

        value_add(query, "mask",
                  asked->number == given->number ? asked
                                                 : value_changed(decoder->arena, asked, given));
        reply->first = reply->first->next;
        value_adopt(query, reply);
    }
    return query;
}
