/* A comment that gives a count of fractions of a second in seconds. */
#include "decode/decoder.h"

EXTERN_TYPE(as_seconds)
{
    bool negative = (int64_t)parameters[0] < 0;
    uint64_t count = negative ? -parameters[0] : parameters[0], unit = 1;
    struct value *seconds = value_notation(decoder->arena, negative ? "-%.% s" : "%.% s");
    struct value *fraction = value_notation(decoder->arena, &"%%%%%%%%%"[9 - parameters[1]]);

    (void)place;
    if (count == 0 || decoder->options->constants == CONSTANTS_RAW)
        return NULL;
    for (uint64_t i = 0; i < parameters[1]; i++)
        unit *= 10;
    value_add(seconds, NULL, value_integer(decoder->arena, count / unit, 0));
    value_add(seconds, NULL, fraction);
    while ((unit /= 10) > 0)
        value_add(fraction, NULL, value_integer(decoder->arena, count / unit % 10, 0));
    return seconds;
}
