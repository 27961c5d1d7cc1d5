/* The CPUID leaves of a virtual processor. */
#include "decode/decoder.h"

EXTERN_TYPE(kvm_cpuid_entries)
{
    if (decoder->options->all_fields || parameters[0] == 0)
        return decode_type(decoder, TYPE(kvm_cpuid_list), place, parameters[0]);

    struct value *list = value_new(decoder->arena, VALUE_ARRAY);
    list->traits = VALUE_TRUNCATED;
    return list;
}
