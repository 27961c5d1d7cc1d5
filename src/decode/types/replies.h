/* Structs that a call reads, and then answers in or through. */
#ifndef DECODE_TYPES_REPLIES_H
#define DECODE_TYPES_REPLIES_H

#include "decode/value.h"

/* Text shows `request => reply`. The reply is not a newer copy of the request, so typed outputs
 * give the request's fields and one more, named "reply". It may be pending. */
struct value *request_with_reply(struct arena *arena, struct value *request, struct value *reply);

#endif
