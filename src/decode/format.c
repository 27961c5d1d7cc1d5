/* Decodes the arguments that a printf format asks for. Where it cannot be sure which they are, as
 * with a conversion that the program has registered, it stops and marks the list as cut short. */
#include "decode/decoder.h"

#include <ctype.h>

enum { MAX_FORMAT_LENGTH = 4096, MAX_VALUES = 64 };

/* The calling convention, as a walk through the arguments. */
struct variadic {
    struct decoder *decoder;
    size_t words, floats; /* passed so far in integer and in floating-point registers */
    size_t stack_bytes;
};

static bool next_on_stack(struct variadic *walk, uint64_t *word)
{
    struct decoder *decoder = walk->decoder;
    size_t size = decoder->abi->word_size;
    struct place place = place_at(decoder->call->stack_arguments + walk->stack_bytes, PHASE_ENTRY);

    walk->stack_bytes += size;
    place_load_some(decoder, &place, size);
    *word = place_unsigned(place, 0, size);
    return place.size >= size;
}

static bool next_integer(struct variadic *walk, size_t size, uint64_t *bits)
{
    const struct call *call = walk->decoder->call;
    uint64_t word;

    *bits = 0;
    for (size_t done = 0; done < size; done += call->abi->word_size) {
        if (walk->words < call->register_count)
            word = call->registers[walk->words++];
        else if (!next_on_stack(walk, &word))
            return false;
        *bits |= word << 8 * done;
    }
    return true;
}

static struct value *next_double(struct variadic *walk)
{
    struct decoder *decoder = walk->decoder;
    uint64_t bits;
    bool found;

    if (walk->floats < decoder->abi->float_registers) {
        struct place registers = decode_float_registers(decoder);
        bits = place_unsigned(registers, walk->floats++ * sizeof bits, sizeof bits);
        found = registers.size > 0;
    } else if (decoder->abi->float_registers > 0) {
        found = next_on_stack(walk, &bits);
    } else {
        found = next_integer(walk, sizeof bits, &bits);
    }
    return found ? value_float(decoder->arena, bits, sizeof bits) : NULL;
}

static struct value *next_number(struct variadic *walk, size_t size, unsigned traits)
{
    uint64_t bits;

    if (!next_integer(walk, MAX(size, sizeof(int)), &bits))
        return NULL;
    return value_integer(walk->decoder->arena, extend(bits, size, traits & VALUE_SIGNED), traits);
}

struct conversion {
    uint64_t precision; /* UINT64_MAX if it has none */
    size_t size;        /* of an integer */
    bool is_wide;       /* l: of a string, wchar_t */
    bool is_long_double;
};

static struct value *next_pointer(struct variadic *walk, bool is_string, uint64_t limit)
{
    struct decoder *decoder = walk->decoder;
    uint64_t address;

    if (!next_integer(walk, decoder->abi->word_size, &address))
        return NULL;
    if (!is_string || address == 0)
        return value_address(decoder->arena, address);
    return decode_bytes(decoder, place_at(address, PHASE_ENTRY), limit, TYPE_TERMINATED);
}

static struct value *next_converted(struct variadic *walk, char letter,
                                    struct conversion conversion)
{
    if (strchr("di", letter))
        return next_number(walk, conversion.size, VALUE_SIGNED);
    if (strchr("uxXob", letter))
        return next_number(walk, conversion.size,
                           letter == 'o'            ? VALUE_OCTAL
                           : tolower(letter) == 'x' ? VALUE_HEX
                                                    : 0);
    if (strchr("eEfFgGaA", letter))
        return conversion.is_long_double ? NULL : next_double(walk);
    if (strchr("spnS", letter))
        return next_pointer(walk, letter == 's' && !conversion.is_wide, conversion.precision);

    struct value *character =
        strchr("cC", letter) ? next_number(walk, sizeof(int), VALUE_SIGNED) : NULL;
    if (character)
        character->traits |= VALUE_CHARACTER;
    return character;
}

/* A width or precision: digits, or a * that takes an argument. Negative if it cannot be read. */
static int64_t read_count(struct variadic *walk, const char **format, struct value *values)
{
    if (**format != '*') {
        char *end = (char *)*format;
        uint64_t count = isdigit((unsigned char)**format) ? strtoull(*format, &end, 10) : 0;
        *format = end;
        return (int64_t)MIN(count, INT64_MAX);
    }
    ++*format;
    if (isdigit((unsigned char)**format))
        return -1;

    const struct value *count =
        value_add(values, NULL, next_number(walk, sizeof(int), VALUE_SIGNED));
    return !count ? -1 : (int64_t)count->number < 0 ? INT64_MAX : (int64_t)count->number;
}

static void read_length(const struct abi *abi, const char **format, struct conversion *conversion)
{
    for (; **format && strchr("hlLqjzZt", **format); ++*format) {
        char letter = **format;
        if (letter == 'h')
            conversion->size = MAX(conversion->size / 2, 1);
        else if (strchr("Lqj", letter) || (letter == 'l' && conversion->is_wide))
            conversion->size = sizeof(uint64_t);
        else
            conversion->size = abi->word_size;
        conversion->is_long_double |=
            strchr("Lq", letter) || (letter == 'l' && conversion->is_wide);
        conversion->is_wide |= letter == 'l';
    }
}

/* *format is just after a %. */
static bool add_conversion(struct variadic *walk, const char **format, struct value *values)
{
    struct conversion conversion = {.precision = UINT64_MAX, .size = sizeof(int)};

    *format += strspn(*format, "#0- +'I");
    if (read_count(walk, format, values) < 0)
        return false;
    if (**format == '.') {
        ++*format;
        int64_t precision = read_count(walk, format, values);
        if (precision < 0)
            return false;
        conversion.precision = (uint64_t)precision;
    }
    read_length(walk->decoder->abi, format, &conversion);

    char letter = **format;
    if (letter == '\0')
        return false;
    ++*format;
    return letter == '%' || letter == 'm' ||
           value_add(values, NULL, next_converted(walk, letter, conversion));
}

static const char *read_format(struct decoder *decoder, remote_addr address, bool *is_whole)
{
    const struct value *text = decode_bytes(decoder, place_at(address, PHASE_ENTRY),
                                            MAX_FORMAT_LENGTH, TYPE_TERMINATED | TYPE_WHOLE);

    *is_whole = text->kind == VALUE_BYTES && !(text->traits & VALUE_TRUNCATED);
    return text->kind == VALUE_BYTES ? arena_copy(decoder->arena, text->text, text->length) : "";
}

struct value *decode_formatted(struct decoder *decoder, remote_addr format_address,
                               const struct signature *named)
{
    size_t word = decoder->abi->word_size, in_registers = decoder->call->register_count * word;
    struct variadic walk = {decoder, named->size / word, named->float_count,
                            named->size - MIN(named->size, in_registers)};
    struct value *values = value_new(decoder->arena, VALUE_ARRAY);
    bool is_whole;
    const char *format = read_format(decoder, format_address, &is_whole);

    for (size_t count = 0; (format = strchr(format, '%')); count++) {
        format++;
        if (count == MAX_VALUES || !add_conversion(&walk, &format, values)) {
            is_whole = false;
            break;
        }
    }
    value_each(value, values)
        value->traits |= VALUE_VARIES;
    values->traits = VALUE_SPLICED | (is_whole ? 0 : VALUE_TRUNCATED);
    return values;
}
