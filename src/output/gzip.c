#include "output/gzip.h"

#include <zlib.h>

void gzip_add(struct buffer *out, const struct buffer *plain)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8, STEP = 64 << 10 };
    z_stream stream = {.next_in = (Bytef *)plain->bytes};

    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        abort(); /* out of memory */
    for (int status = Z_OK; status == Z_OK;) {
        size_t left = plain->length - stream.total_in;

        stream.avail_in = (uInt)MIN(left, STEP);
        stream.next_out = (Bytef *)buffer_reserve(out, STEP);
        stream.avail_out = STEP;
        status = deflate(&stream, left <= STEP ? Z_FINISH : Z_NO_FLUSH);
        out->length += STEP - stream.avail_out;
    }
    deflateEnd(&stream);
}
