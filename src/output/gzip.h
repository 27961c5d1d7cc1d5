/* Compression, for the formats that ask for it. */
#ifndef OUTPUT_GZIP_H
#define OUTPUT_GZIP_H

#include "base/buffer.h"

/* Appends the bytes as one gzip stream. */
void gzip_add(struct buffer *out, const struct buffer *plain);

#endif
