/* struct file_handle: a length, a type, and that many opaque bytes. */
#include "decode/types/common.h"

#include <errno.h>
#include <fcntl.h>

static struct value *decode_opaque(struct decoder *decoder, struct place place, uint64_t length)
{
    struct value *bytes =
        decode_bytes(decoder, place, MIN(length, MAX_HANDLE_SZ), TYPE_HEX | TYPE_WHOLE);

    if (bytes->kind != VALUE_BYTES)
        return decode_unknown(decoder);
    if (length > MAX_HANDLE_SZ)
        bytes->traits |= VALUE_TRUNCATED;
    return bytes;
}

static void add_contents(struct decoder *decoder, struct value *handle, struct place place,
                         uint64_t length)
{
    const struct type *header = TYPE(file_handle_header);
    uint64_t type = place_field(place, header, "handle_type");

    value_add(handle, "handle_type", value_integer(decoder->arena, type, VALUE_SIGNED));
    value_add(handle, "f_handle",
              decode_opaque(decoder, place_offset(place, header->size), length));
}

static struct value *decode_length(struct decoder *decoder, struct place place)
{
    return value_integer(decoder->arena,
                         place_field(place, TYPE(file_handle_header), "handle_bytes"), 0);
}

EXTERN_TYPE(file_handle)
{
    struct value *handle = place_load(decoder, &place, TYPE(file_handle_header)->size);

    if (handle)
        return handle;
    handle = value_new(decoder->arena, VALUE_STRUCT);

    struct value *length = value_add(handle, "handle_bytes", decode_length(decoder, place));
    add_contents(decoder, handle, place, length->number);
    return handle;
}

/* The length goes in as the room that there is. It comes out as the room that is needed, even
 * when the call fails for the lack of it. */
EXTERN_TYPE(filled_file_handle)
{
    size_t header_size = TYPE(file_handle_header)->size;
    struct value *handle = place_load(decoder, &place, header_size);

    if (handle)
        return handle;
    handle = value_new(decoder->arena, VALUE_STRUCT);

    struct value *room = decode_length(decoder, place);
    struct place filled = place_at(place.address, PHASE_EXIT);
    if (place_is_pending(decoder, filled)) {
        value_add(handle, "handle_bytes",
                  value_changed(decoder->arena, room, decode_pending(decoder)));
    } else if ((decoder->failed && decoder->call->error != EOVERFLOW) ||
               place_load(decoder, &filled, header_size)) {
        value_add(handle, "handle_bytes", room);
    } else {
        struct value *length = decode_length(decoder, filled);
        value_add(handle, "handle_bytes",
                  value_equal(room, length) ? room : value_changed(decoder->arena, room, length));
        if (!decoder->failed)
            add_contents(decoder, handle, filled, length->number);
    }
    return handle;
}
