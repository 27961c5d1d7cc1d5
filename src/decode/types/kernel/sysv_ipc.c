/* The last argument of semctl. */
#include "decode/decoder.h"

EXTERN_TYPE(semctl_argument)
{
    const struct call *call = decoder->call;
    struct value *argument =
        value_address(decoder->arena, place_unsigned(place, 0, decoder->abi->word_size));

    if (abi_syscall_by_number(call->abi, call->number) != call->desc)
        argument->traits |= VALUE_BRACKETED;
    return argument;
}
