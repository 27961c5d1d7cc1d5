/* Names ioctl requests, and shows the arguments of those that nothing describes. */
#include "decode/decoder.h"

#include <linux/major.h>

enum { TYPE_SHIFT = 8, SIZE_SHIFT = 16, SIZE_BITS = 0x3fff0000, DIRECTION_SHIFT = 30 };
enum { TO_KERNEL = 1, FROM_KERNEL = 2 };
enum { TERMINAL_TYPE = 'T' };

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

/* Where the macro is itself a comment, an unknown operand gets none of its own. */
static struct value *decode_macro(struct decoder *decoder, const struct type *notation,
                                  uint32_t request)
{
    struct value *macro = decode_number(decoder, notation, request);

    if (decoder->options->constants == CONSTANTS_BOTH && macro->first->kind == VALUE_ENUM)
        macro->first->text = NULL;
    return macro;
}

static bool is_terminal(struct decoder *decoder, int fd)
{
    struct fd_details details;

    if (fd < 0 ||
        !decode_typed_fact(decoder, PHASE_ENTRY, FACT_FD_DETAILS, fd, &details, sizeof details) ||
        details.kind != FD_CHARACTER_DEVICE)
        return false;

    unsigned major = details.device.major;
    return (major >= PTY_SLAVE_MAJOR && major <= TTYAUX_MAJOR) ||
           (major >= UNIX98_PTY_SLAVE_MAJOR &&
            major < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT);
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
        value_add(value, NULL, decode_macro(decoder, macro ?: TYPE(ioctl_encoding), request));
    value_adopt(value, names);
    return value;
}

EXTERN_TYPE(ioctl_argument)
{
    uint32_t request = (uint32_t)parameters[0], direction = request >> DIRECTION_SHIFT;
    size_t size = (request & SIZE_BITS) >> SIZE_SHIFT;
    remote_addr address = place_unsigned(place, 0, decoder->abi->word_size);
    struct value *number = value_integer(decoder->arena, address, VALUE_HEX);

    if (!decoder->options->verbose || size == 0 || address == 0)
        return number;

    enum phase phase = direction == FROM_KERNEL ? PHASE_EXIT : PHASE_ENTRY;
    struct value *first = decode_bytes(decoder, place_at(address, phase), size, TYPE_HEX);
    if (first->kind == VALUE_UNREAD)
        return number;
    if (direction == TO_KERNEL || direction == FROM_KERNEL)
        return first;
    return value_changed(decoder->arena, first,
                         decode_bytes(decoder, place_at(address, PHASE_EXIT), size, TYPE_HEX));
}
