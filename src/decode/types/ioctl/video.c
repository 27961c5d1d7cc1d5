/* The codes of Video4Linux, and its requests whose reply depends on what could be read. */
#include "decode/types/ioctl/common.h"

enum { QUERY_FLAG_SHIFT = 30 };

static struct value *decode_fourcc(struct decoder *decoder, struct place place,
                                   const struct type *names)
{
    uint64_t code = place_unsigned(place, 0, sizeof(uint32_t));
    const char *name = enum_name(names, code);

    if (decoder->options->constants == CONSTANTS_RAW)
        return value_integer(decoder->arena, code, VALUE_HEX);

    struct value *value = value_notation(decoder->arena, "v4l2_fourcc(%, %, %, %)");
    for (size_t i = 0; i < sizeof(uint32_t); i++)
        value_add(value, NULL, decode_character(decoder, place.bytes[i], false));
    value->meaning = value_bytes(decoder->arena, place.bytes, sizeof(uint32_t));
    value->comment = name ? value_name(decoder->arena, name) : NULL;
    return value;
}

EXTERN_TYPE(v4l2_pixel_format)
{
    return decode_fourcc(decoder, place, TYPE(v4l2_pixel_format_name));
}

EXTERN_TYPE(v4l2_sdr_format)
{
    return decode_fourcc(decoder, place, TYPE(v4l2_sdr_format_name));
}

EXTERN_TYPE(v4l2_meta_format)
{
    return decode_fourcc(decoder, place, TYPE(v4l2_meta_format_name));
}

static struct value *decode_control(struct decoder *decoder, uint64_t id)
{
    struct value *control = decode_number(decoder, TYPE(v4l2_control_name), id);
    const char *class = enum_name(TYPE(v4l2_control_class), id & ~(uint64_t)UINT16_MAX);

    if (!control->first && class) {
        struct value *sum = value_add(control, NULL, value_notation(decoder->arena, "%+%"));
        value_add_name(decoder->arena, sum, class);
        value_add(sum, NULL, value_integer(decoder->arena, id & UINT16_MAX, VALUE_HEX));
    }
    return control;
}

EXTERN_TYPE(v4l2_control_id)
{
    return decode_control(decoder, place_unsigned(place, 0, sizeof(uint32_t)));
}

static struct value *decode_control_query(struct decoder *decoder, uint64_t id)
{
    uint64_t flags = id >> QUERY_FLAG_SHIFT << QUERY_FLAG_SHIFT;

    if (flags == 0 || decoder->options->constants == CONSTANTS_RAW)
        return decode_control(decoder, id);

    /* Typed outputs give an enum as its text, which keeps this a string like any other id. */
    struct value *both = value_notation(decoder->arena, "%|%");
    value_add(both, NULL, decode_number(decoder, TYPE(v4l2_query_flags), flags));
    value_add(both, NULL, decode_control(decoder, id & ~flags));

    struct value *query = value_notation(decoder->arena, "%");
    query->meaning = value_symbol(decoder->arena, id, NULL, VALUE_HEX);
    value_add(query->meaning, NULL, value_add(query, NULL, both));
    return query;
}

EXTERN_TYPE(v4l2_queried_id)
{
    uint64_t id = place_unsigned(place, 0, sizeof(uint32_t));
    struct value *asked = decode_control_query(decoder, id);
    struct value *found =
        decode_type(decoder, TYPE(v4l2_control_name), place_at(place.address, PHASE_EXIT));

    if (found->kind == VALUE_PENDING)
        return value_changed(decoder->arena, asked, found);
    if (decoder->failed || found->kind == VALUE_UNREAD || found->number == id)
        return asked;
    return value_changed(decoder->arena, asked, decode_control(decoder, found->number));
}

/* Whether a list has elements, and no fault among them. */
static bool was_read(const struct value *list)
{
    return list->kind == VALUE_ARRAY && list->number == 0 &&
           (list->first || (list->traits & VALUE_TRUNCATED));
}

EXTERN_TYPE(v4l2_format_exchange)
{
    struct value *request = decode_type(decoder, TYPE(v4l2_format), place);

    if (request->kind != VALUE_STRUCT || request->first == request->last || decoder->failed)
        return request;

    const struct value *window = value_child(request, "win");
    if (window && !was_read(value_child(window->meaning, "clips")))
        return request;

    struct value *reply =
        decode_type(decoder, TYPE(v4l2_format_reply), place_at(place.address, PHASE_EXIT));
    if (reply->kind != VALUE_PENDING && !reply->first)
        return request;
    return value_changed(decoder->arena, request, reply);
}

EXTERN_TYPE(v4l2_created_buffers)
{
    struct value *range =
        decode_type(decoder, TYPE(v4l2_created_range), place_at(parameters[0], place.phase));

    return range->kind == VALUE_UNREAD ? NULL : range;
}

EXTERN_TYPE(v4l2_controls_exchange)
{
    bool setting = parameters[0];
    struct value *request = decode_type(decoder, TYPE(v4l2_ext_controls), place, setting);

    if (request->kind != VALUE_STRUCT || value_child(request, "count")->number == 0 ||
        (setting && !was_read(value_child(request, "controls"))))
        return request;

    struct value *reply =
        decode_type(decoder, TYPE(v4l2_ext_controls_reply), place_at(place.address, PHASE_EXIT));
    if (reply->kind == VALUE_UNREAD)
        return request;
    if (setting)
        return value_changed(decoder->arena, request, reply);
    add_reply(request, reply);
    return request;
}
