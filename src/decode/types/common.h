/* Pieces that several types written in C are made of. */
#ifndef DECODE_TYPES_COMMON_H
#define DECODE_TYPES_COMMON_H

#include "decode/decoder.h"

/* -ENOENT, for a signed integer that is the negative of an errno; otherwise the integer. */
struct value *decode_negated_errno(struct decoder *decoder, struct value *number);

/* An I/O priority as -X wants it: the number, its parts, or both. */
struct value *decode_io_priority(struct decoder *decoder, struct value *number,
                                 struct value *parts);

/* Decodes the filled part of one buffer. */
typedef struct value *buffer_decoder(struct decoder *decoder, struct place place, uint64_t length,
                                     int context);

/* An array of struct iovec whose buffers hold total bytes between them; UINT64_MAX if all. */
struct value *decode_iovecs(struct decoder *decoder, struct place place, uint64_t count,
                            uint64_t total, buffer_decoder *decode_buffer, int context);

/* "???" in text, and null in typed outputs. */
struct value *decode_unknown(struct decoder *decoder);

#endif
