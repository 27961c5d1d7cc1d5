/* Names ioctl requests. */
#include "decode/decoder.h"

#include <fnmatch.h>

enum { SIZE_BITS = 0x3fff0000, TYPE_SHIFT = 8, TERMINAL_TYPE = 'T' };

/* The notation for a request that is a macro with parameters, or NULL. */
static const struct type *macro_of(const struct decoder *decoder, uint32_t request)
{
    uint32_t unsized = request & ~(uint32_t)SIZE_BITS;
    const struct {
        uint32_t first, last;
        const struct type *notation;
    } ranges[] = {
        {0x400045c0, 0x400045ff, TYPE(ioctl_set_axis)},
        {0x40004d00, 0x40004dff, TYPE(ioctl_write_mixer)},
        {0x80004520, 0x8000453f, TYPE(ioctl_event_bits)},
        {0x80004540, 0x8000457f, TYPE(ioctl_get_axis)},
        {0x80004d00, 0x80004dff, TYPE(ioctl_read_mixer)},
    };

    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (unsized >= ranges[i].first && unsized <= ranges[i].last)
            return ranges[i].notation;
    return enum_find(TYPE(ioctl_sized_name), unsized) ? TYPE(ioctl_sized) : NULL;
}

static bool is_terminal(struct decoder *decoder, int fd)
{
    static const char *const patterns[] = {"/dev/pts/*", "/dev/ptmx", "/dev/tty*", "/dev/console"};
    const struct value *path = fd < 0 ? NULL : decode_fact(decoder, PHASE_ENTRY, FACT_FD_PATH, fd);

    for (size_t i = 0; path && i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], path->text, 0) == 0)
            return true;
    return false;
}

EXTERN_TYPE(ioctl_request)
{
    uint32_t request = (uint32_t)place_unsigned(place, 0, sizeof request);
    struct value *names = decode_number(decoder, TYPE(ioctl_name), request);
    struct value *value = value_symbol(decoder->arena, request, NULL, VALUE_HEX);
    const struct type *macro = macro_of(decoder, request);

    /* The sound timer reuses the numbers of TCSETS and its kin, whose names come last. */
    if (request >> TYPE_SHIFT == TERMINAL_TYPE && names->first != names->last &&
        is_terminal(decoder, (int)parameters[0]))
        names->first = names->last;

    if (macro || !names->first)
        value_add(value, NULL, decode_number(decoder, macro ?: TYPE(ioctl_encoding), request));
    value_adopt(value, names);
    return value;
}
