/* The reading of a real-time clock's parameter. */
#include "decode/decoder.h"

EXTERN_TYPE(rtc_parameter_query)
{
    struct value *name = decode_type(decoder, TYPE(rtc_parameter_name), place);

    if (name->kind == VALUE_UNREAD)
        return name;
    return value_changed(decoder->arena, name,
                         decoder->failed ? value_unread(decoder->arena, place.address)
                                         : decode_type(decoder, TYPE(rtc_parameter_value),
                                                       place_at(place.address, PHASE_EXIT)));
}
