/* The vectors that readv and its kin fill. */
#include "decode/decoder.h"

/* After a failure the buffers hold nothing, but their addresses and lengths may explain it. */
EXTERN_TYPE(read_iovecs)
{
    if (decoder->failed)
        return decode_type(decoder, TYPE(unfilled_iovecs), place, parameters[0]);
    return decode_type(decoder, TYPE(iovecs), place, parameters[0], decoder->call->result);
}
