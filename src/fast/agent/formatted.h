/* Copies the arguments that a printf format asks for, as far as decode/format.c follows it. */
#ifndef FAST_AGENT_FORMATTED_H
#define FAST_AGENT_FORMATTED_H

#include "fast/agent/pieces.h"

enum { MAX_FORMAT_SIZE = 4096 };

struct formatted {
    struct capture *capture;
    uint64_t string_size;   /* the most to copy of each */
    uint64_t words, floats; /* passed so far, on the stack too */
    uint64_t stacked_floats;
    const char *next; /* in the copy of the format */
    bool has_floats, has_failed;
};

static inline bool is_one_of(char letter, const char *letters)
{
    while (*letters && *letters != letter)
        letters++;
    return *letters;
}

static inline uint64_t take_from_stack(struct formatted *walk)
{
    uint64_t index = walk->words - lesser(walk->words, CAPTURE_ARGUMENTS) + walk->stacked_floats;
    uint64_t address = walk->capture->stack_pointer + CAPTURE_STACK_ARGUMENTS + index * WORD;
    uint64_t bounds[2];

    walk->has_failed |= !copy(walk->capture, address, WORD, bounds);
    return walk->has_failed ? 0 : AT(uint64_t, bounds[0]);
}

static inline uint64_t take_word(struct formatted *walk)
{
    uint64_t word = walk->words < CAPTURE_ARGUMENTS ? walk->capture->arguments[walk->words]
                                                    : take_from_stack(walk);

    walk->words++;
    return word;
}

static inline void take_double(struct formatted *walk)
{
    if (walk->floats++ >= FLOAT_REGISTERS) {
        take_from_stack(walk);
        walk->stacked_floats++;
    } else if (!walk->has_floats) {
        walk->has_floats = true;
        walk->has_failed |= !copy_floats(walk->capture);
    }
}

/* A width or a precision. A negative one comes out huge. */
static inline uint64_t take_count(struct formatted *walk)
{
    uint64_t count = 0;

    if (*walk->next == '*') {
        walk->next++;
        return (uint64_t)(int64_t)(int32_t)take_word(walk);
    }
    for (; *walk->next >= '0' && *walk->next <= '9'; walk->next++)
        count = lesser(10 * count + (uint64_t)(*walk->next - '0'), UINT32_MAX);
    return count;
}

/* What follows a %. False if it is not known what that takes. */
static inline bool take_conversion(struct formatted *walk)
{
    uint64_t size = walk->string_size;
    bool is_wide = false;

    while (is_one_of(*walk->next, "#0- +'I"))
        walk->next++;
    take_count(walk);
    if (*walk->next == '.') {
        walk->next++;
        size = lesser(size, take_count(walk));
    }
    for (; is_one_of(*walk->next, "hlLqjzZt"); walk->next++)
        is_wide |= *walk->next == 'l';

    char letter = *walk->next++;
    if (letter == 's' && !is_wide) {
        uint64_t address = take_word(walk);
        walk->has_failed |= address && !copy_string(walk->capture, address, size);
    } else if (is_one_of(letter, "diuxXobspnScC")) {
        take_word(walk);
    } else if (is_one_of(letter, "eEfFgGaA")) {
        take_double(walk);
    } else {
        return letter == '%' || letter == 'm';
    }
    return true;
}

/* words and floats: how many the named arguments take. */
static inline bool copy_formatted(struct capture *capture, uint64_t format, uint64_t string_size,
                                  uint64_t words, uint64_t floats)
{
    const struct piece *piece = (const struct piece *)capture->next;

    if (!copy_string(capture, format, MAX_FORMAT_SIZE) || piece->bytes[piece->size - 1] != '\0')
        return false;

    struct formatted walk = {capture, string_size, words, floats,
                             .next = (const char *)piece->bytes};
    while (*walk.next && !walk.has_failed)
        if (*walk.next++ == '%' && !take_conversion(&walk))
            break;
    return !walk.has_failed;
}

#endif
