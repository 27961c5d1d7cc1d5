/* The types of futexes and restartable sequences that a description cannot express. */
#include "decode/decoder.h"

enum { OPERAND_IS_SHIFT = 8, ARGUMENT_MASK = 0xfff };

/* The label of a constant comes after the shift, wherever its name is not shown. */
static struct value *shifted_constant(struct decoder *decoder, const struct type *type,
                                      uint32_t number, const char *template)
{
    struct value *term = value_notation(decoder->arena, template);
    struct value *constant = value_add(term, NULL, decode_number(decoder, type, number));

    if (!constant->first || decoder->options->constants == CONSTANTS_RAW)
        term->comment = value_notation(decoder->arena, constant->text);
    constant->text = NULL;
    return term;
}

/* What FUTEX_WAKE_OP does to the second futex, and the test that decides whether to wake it. */
EXTERN_TYPE(futex_wake_program)
{
    uint32_t word = (uint32_t)place_unsigned(place, 0, sizeof word), operation = word >> 28;
    const struct type *operators = TYPE(futex_wake_operator);
    struct value *terms = value_new(decoder->arena, VALUE_JOINED);

    if (operation & OPERAND_IS_SHIFT) {
        struct value *flag = value_add(terms, NULL, value_notation(decoder->arena, "%<<28"));
        value_add(flag, NULL, decode_number(decoder, operators, OPERAND_IS_SHIFT));
    }
    value_add(terms, NULL,
              shifted_constant(decoder, operators, operation & ~OPERAND_IS_SHIFT, "%<<28"));

    struct value *operand = value_add(terms, NULL, value_notation(decoder->arena, "%<<12"));
    value_add(operand, NULL, value_integer(decoder->arena, word >> 12 & ARGUMENT_MASK, VALUE_HEX));

    value_add(terms, NULL,
              shifted_constant(decoder, TYPE(futex_wake_comparison), word >> 24 & 0xf, "%<<24"));
    value_add(terms, NULL, value_integer(decoder->arena, word & ARGUMENT_MASK, VALUE_HEX));
    return terms;
}

EXTERN_TYPE(futex_waiters)
{
    enum { MAX_WAITERS = 128 }; /* the kernel refuses more */
    const struct type *waiter = TYPE(futex_waiter);
    struct array_walk walk = array_walk(decoder, place, parameters[0], waiter->size);

    walk.limit = MIN(walk.limit, MAX_WAITERS);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, waiter, walk.element));
    return walk.value;
}

/* The address identifies a critical section, so it is shown too. */
EXTERN_TYPE(rseq_section_pointer)
{
    remote_addr address = place_unsigned(place, 0, sizeof(uint64_t));
    struct value *section =
        decode_type(decoder, TYPE(rseq_section), place_at(address, place.phase));

    if (section->kind == VALUE_STRUCT)
        section->comment = value_address(decoder->arena, address);
    return section;
}
