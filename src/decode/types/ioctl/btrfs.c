/* The lists in btrfs's replies that are not plain arrays. */
#include "decode/decoder.h"

#include <limits.h>

enum { STATISTIC_COUNT = 5, WHOLE_IN_THOUSANDTHS = 1000 };

EXTERN_TYPE(btrfs_search_results)
{
    const struct type *type = TYPE(btrfs_search_header);
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);
    uint64_t offset = 0;

    for (uint64_t i = 0; i < parameters[0]; i++) {
        struct place header = place_offset(place, offset);

        if (offset + type->size > parameters[1] || decoder_budget(decoder) == 0) {
            list->traits |= VALUE_TRUNCATED;
            break;
        }
        if (place_load(decoder, &header, type->size)) {
            list->traits |= VALUE_TRUNCATED;
            list->number = header.address;
            break;
        }
        value_add(list, NULL, decode_type(decoder, type, header));
        offset += type->size + place_field(header, type, "len");
    }
    return list;
}

EXTERN_TYPE(btrfs_paths)
{
    struct array_walk walk = array_walk(decoder, place, parameters[0], sizeof(uint64_t));

    while (array_next(&walk)) {
        uint64_t offset = place_unsigned(walk.element, 0, sizeof offset);
        value_add(walk.value, NULL,
                  decode_bytes(decoder, place_at(place.address + offset, place.phase), PATH_MAX,
                               TYPE_TERMINATED | TYPE_WHOLE));
    }
    return walk.value;
}

EXTERN_TYPE(btrfs_statistics)
{
    struct value *list = value_new(decoder->arena, VALUE_ARRAY);

    for (size_t i = 0; i < MIN(parameters[0], STATISTIC_COUNT); i++) {
        uint64_t count = place_unsigned(place, i * sizeof count, sizeof count);
        value_add(list, NULL, value_integer(decoder->arena, count, 0))->index =
            decode_number(decoder, TYPE(btrfs_statistic), i);
    }
    if (parameters[0] > STATISTIC_COUNT)
        list->traits |= VALUE_TRUNCATED;
    return list;
}

EXTERN_TYPE(btrfs_percentage)
{
    (void)place;
    if (parameters[0] > WHOLE_IN_THOUSANDTHS)
        return NULL;

    /* A template cannot hold a percent sign. */
    struct value *percentage = value_notation(decoder->arena, "%.%%");
    value_add(percentage, NULL, value_integer(decoder->arena, parameters[0] / 10, 0));
    value_add(percentage, NULL, value_integer(decoder->arena, parameters[0] % 10, 0));
    value_add_name(decoder->arena, percentage, "%");
    return percentage;
}
