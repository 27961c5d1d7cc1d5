/* The pair of times that utimes and utimensat set. */
#include "decode/decoder.h"

#include <sys/stat.h>

enum { TIME_COUNT = 2, MICROSECOND_DIGITS = 6, NANOSECOND_DIGITS = 9 };

/* Typed outputs keep the struct, so that an element is always an object. */
static struct value *as_request(struct decoder *decoder, struct value *time, const char *name)
{
    struct value *request = value_notation(decoder->arena, name);

    request->raw = request->meaning = time;
    return request;
}

static struct value *decode_time(struct decoder *decoder, const struct type *type,
                                 struct place place, unsigned digits)
{
    struct value *time = decode_type(decoder, type, place);
    uint64_t seconds = time->first->number, fraction = time->last->number;

    if (digits == NANOSECOND_DIGITS && fraction == UTIME_NOW)
        return as_request(decoder, time, "UTIME_NOW");
    if (digits == NANOSECOND_DIGITS && fraction == UTIME_OMIT)
        return as_request(decoder, time, "UTIME_OMIT");
    time->comment = decode_type(decoder, TYPE(file_date), place, seconds, fraction, digits);
    return time;
}

static struct value *decode_times(struct decoder *decoder, const struct type *type,
                                  struct place place, unsigned digits)
{
    struct value *instead = place_load(decoder, &place, (size_t)TIME_COUNT * type->size);

    if (instead)
        return instead;

    struct array_walk walk = array_walk(decoder, place, TIME_COUNT, type->size);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_time(decoder, type, walk.element, digits));
    return walk.value;
}

EXTERN_TYPE(file_timevals)
{
    return decode_times(decoder, TYPE(timeval), place, MICROSECOND_DIGITS);
}

EXTERN_TYPE(file_timespecs)
{
    return decode_times(decoder, TYPE(timespec), place, NANOSECOND_DIGITS);
}

EXTERN_TYPE(file_timespecs64)
{
    return decode_times(decoder, TYPE(timespec64), place, NANOSECOND_DIGITS);
}
