/* Network addresses, for the types that contain them. */
#ifndef DECODE_TYPES_SOCKET_ADDRESS_H
#define DECODE_TYPES_SOCKET_ADDRESS_H

#include "decode/decoder.h"

/* An IPv6 address in a loaded place. `assignment` is the template that text shows by default, in
 * place of both the field's name and its value. */
struct value *decode_inet6_address(struct decoder *decoder, struct place place,
                                   const char *assignment);

#endif
