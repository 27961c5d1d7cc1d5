/* Pieces that the ioctls of several kinds of device share. */
#ifndef DECODE_TYPES_IOCTL_COMMON_H
#define DECODE_TYPES_IOCTL_COMMON_H

#include "decode/decoder.h"

/* A byte in single quotes. Control characters are in hex, unless letters may stand for them. */
struct value *decode_character(struct decoder *decoder, uint8_t byte, bool letter_escapes);

/* Adds a field whose name only typed outputs give. */
static inline void add_nameless(struct value *parent, const char *name, struct value *value)
{
    value_add(parent, name, value)->traits |= VALUE_NAMELESS;
}

/* Continues a struct with the fields of its reply, or with the mark that they are to come. */
static inline void add_reply(struct value *request, struct value *reply)
{
    if (reply->kind == VALUE_PENDING)
        value_add(request, NULL, reply);
    else
        value_adopt(request, reply);
}

#endif
