/* Linked lists, shown as arrays. */
#include "decode/decoder.h"

/* A list may be circular, so even -v sets a limit. */
enum { MOST_WHEN_VERBOSE = 4096 };

/* Shows each node, or only its field `shown` if that is not NULL. */
static struct value *decode_list(struct decoder *decoder, struct place node,
                                 const struct type *type, const char *link, const char *shown)
{
    size_t room = decoder->options->verbose ? MOST_WHEN_VERBOSE : decoder->options->string_limit;
    struct value *instead = place_load(decoder, &node, type->size);

    if (instead)
        return instead;

    struct value *list = value_new(decoder->arena, VALUE_ARRAY);
    for (; room > 0 && decoder_budget(decoder) > 0; room--) {
        struct value *item = decode_type(decoder, type, node);
        value_add(list, NULL, shown ? value_child(item, shown) : item);

        node = place_at(place_field(node, type, link), node.phase);
        if (node.address == 0)
            return list;
        if (place_load(decoder, &node, type->size)) {
            list->number = node.address;
            break;
        }
    }
    list->traits |= VALUE_TRUNCATED;
    return list;
}

EXTERN_TYPE(c_addrinfo_list)
{
    return decode_list(decoder, place, TYPE(c_addrinfo), "ai_next", NULL);
}

EXTERN_TYPE(curl_strings)
{
    return decode_list(decoder, place, TYPE(curl_slist), "next", "data");
}
