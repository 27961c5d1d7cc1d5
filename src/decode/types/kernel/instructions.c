/* Lists of BPF instructions, which have a limit even under -v. */
#include "decode/decoder.h"

enum { MAX_INSTRUCTIONS = 4096 };

static struct value *decode_instructions(struct decoder *decoder, const struct type *type,
                                         struct place place, uint64_t count)
{
    struct array_walk walk = array_walk(decoder, place, count, type->size);

    walk.limit = MIN(walk.limit, MAX_INSTRUCTIONS);
    while (array_next(&walk))
        value_add(walk.value, NULL, decode_type(decoder, type, walk.element));
    return walk.value;
}

EXTERN_TYPE(seccomp_instructions)
{
    return decode_instructions(decoder, TYPE(seccomp_instruction), place, parameters[0]);
}

EXTERN_TYPE(bpf_instructions)
{
    return decode_instructions(decoder, TYPE(bpf_insn), place, parameters[0]);
}
