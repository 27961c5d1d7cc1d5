/* SCSI commands, in the two versions of their header. */
#include "decode/types/ioctl/common.h"

enum { VERSION_3 = 'S', VERSION_4 = 'Q' };
enum { TO_DEVICE = -2, FROM_DEVICE = -3, BOTH_WAYS = -4 };

static struct value *decode_buffer(struct decoder *decoder, struct place header, uint64_t length)
{
    const struct type *type = TYPE(sg_io_hdr);
    remote_addr address = place_field(header, type, "dxferp");

    if (address == 0)
        return value_unread(decoder->arena, 0);
    return decode_type(decoder, TYPE(sg_data), place_at(address, header.phase),
                       place_field(header, type, "iovec_count"), length);
}

static uint64_t received_length(const struct decoder *decoder, struct place header)
{
    uint64_t length = place_field(header, TYPE(sg_io_hdr), "dxfer_len");
    uint64_t unused = place_field(header, TYPE(sg_io_hdr_reply), "resid");

    return unused <= length ? length - unused : length;
}

/* What was sent, what was received, or both; NULL if the command moves no data. */
static struct value *decode_transfer(struct decoder *decoder, struct place header)
{
    int32_t direction = (int32_t)place_field(header, TYPE(sg_io_hdr), "dxfer_direction");
    struct place later = place_at(header.address, PHASE_EXIT);
    struct value *sent = NULL;

    if (direction == TO_DEVICE || direction == BOTH_WAYS)
        sent = decode_buffer(decoder, header, place_field(header, TYPE(sg_io_hdr), "dxfer_len"));
    if (direction != FROM_DEVICE && direction != BOTH_WAYS)
        return sent;

    struct value *received = place_load(decoder, &later, header.size);
    if (!received) {
        uint64_t length = received_length(decoder, later);
        if (sent && length == 0)
            return sent;
        received = decode_buffer(decoder, later, length);
    }
    return sent ? value_changed(decoder->arena, sent, received) : received;
}

EXTERN_TYPE(sg_command)
{
    struct value *version = decode_type(decoder, TYPE(uint), place);

    if (version->kind == VALUE_UNREAD)
        return version;
    if (version->number != VERSION_3 && version->number != VERSION_4) {
        version->traits |= VALUE_BRACKETED;
        return version;
    }

    bool is_old = version->number == VERSION_3;
    const struct type *type = is_old ? TYPE(sg_io_hdr) : TYPE(sg_io_v4);
    if (place_load(decoder, &place, type->size)) {
        struct value *start = value_new(decoder->arena, VALUE_STRUCT);
        value_add(start, type->members[0].name,
                  decode_character(decoder, (uint8_t)version->number, true));
        add_nameless(start, "rest", value_unread(decoder->arena, place.address + sizeof(uint32_t)));
        return start;
    }

    struct value *command = decode_type(decoder, type, place);
    if (is_old && value_add(command, "dxferp", decode_transfer(decoder, place)))
        command->last->traits |= VALUE_VARIES;
    add_reply(command, decode_type(decoder, is_old ? TYPE(sg_io_hdr_reply) : TYPE(sg_io_v4_reply),
                                   place_at(place.address, PHASE_EXIT)));
    return command;
}
