/* Calls into a trusted execution environment, and from it to its supplicant. */
#include "decode/decoder.h"

#include <linux/tee.h>

enum { PARAMETER_SIZE = 32, MAX_CALL_SIZE = 4096 };

static const struct type *header_of(const struct decoder *decoder, uint32_t request)
{
    switch (request) {
    case TEE_IOC_OPEN_SESSION:
        return TYPE(tee_session_opening);
    case TEE_IOC_INVOKE:
        return TYPE(tee_invocation);
    case TEE_IOC_SUPPL_RECV:
        return TYPE(tee_supplicant_request);
    default:
        return TYPE(tee_supplicant_response);
    }
}

static struct value *decode_call(struct decoder *decoder, const struct type *header,
                                 struct place place)
{
    struct value *instead = place_load(decoder, &place, header->size);

    if (instead)
        return instead;

    uint64_t count = place_field(place, header, "num_params");
    struct value *call = decode_type(decoder, header, place, place.phase == PHASE_EXIT);
    value_add(call, "params",
              count == 0 ? value_unread(decoder->arena, 0)
                         : decode_type(decoder, TYPE(tee_parameters),
                                       place_offset(place, header->size), count));
    return call;
}

EXTERN_TYPE(tee_call)
{
    const struct type *header = header_of(decoder, (uint32_t)parameters[0]);
    uint64_t length = parameters[1];

    if (length > MAX_CALL_SIZE || place_load(decoder, &place, header->size) ||
        length != header->size + PARAMETER_SIZE * place_field(place, header, "num_params"))
        return value_unread(decoder->arena, place.address);

    struct value *request = decode_call(decoder, header, place);
    if (decoder->failed)
        return request;
    return value_changed(decoder->arena, request,
                         decode_call(decoder, header, place_at(place.address, PHASE_EXIT)));
}
