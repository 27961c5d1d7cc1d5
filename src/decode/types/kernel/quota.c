/* The first argument of quotactl. */
#include "decode/decoder.h"

EXTERN_TYPE(quota_operation)
{
    struct value *operation = decode_type(decoder, TYPE(quota_operation_parts), place);

    operation->raw = decode_type(decoder, TYPE(uint), place);
    return operation;
}
