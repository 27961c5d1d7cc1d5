/* The memory of the call that is being made up. What falls outside an object is dropped. */
#include "generator.h"

#include <string.h>

void object_clear(struct object *object)
{
    memset(object->bytes, 0, object->size);
    memset(object->pinned, 0, object->size);
    object->size = 0;
    object->address = 0;
    object->at_exit = false;
}

struct object *object_new(struct generator *generator)
{
    if (generator->slot_count == SLOT_COUNT)
        return NULL;

    struct object *object = &generator->slots[generator->slot_count++];
    object_clear(object);
    return object;
}

remote_addr object_place(struct generator *generator, struct object *object, size_t readable)
{
    remote_addr slot = SLOTS_ADDRESS + (remote_addr)(object - generator->slots) * SLOT_STRIDE;

    object->address = slot + SLOT_ROOM - readable;
    return object->address;
}

remote_addr unreadable_address(void)
{
    return SLOTS_ADDRESS + SLOT_ROOM;
}

void spot_reserve(struct spot spot, size_t size)
{
    spot.object->size = MIN(MAX(spot.object->size, spot.offset + size), SLOT_ROOM);
}

/* Where the byte of this significance is. */
static size_t byte_offset(struct spot spot, size_t size, uint32_t traits, size_t significance)
{
    return spot.offset + (traits & TYPE_BIG_ENDIAN ? size - 1 - significance : significance);
}

uint64_t spot_load(struct spot spot, size_t size, uint32_t traits)
{
    uint64_t value = 0;

    for (size_t i = 0; i < MIN(size, sizeof value); i++) {
        size_t at = byte_offset(spot, size, traits, i);
        if (at < SLOT_ROOM)
            value |= (uint64_t)spot.object->bytes[at] << 8 * i;
    }
    return value;
}

void spot_store(struct spot spot, size_t size, uint32_t traits, uint64_t value, uint64_t mask)
{
    spot_reserve(spot, size);
    for (size_t i = 0; i < MIN(size, sizeof value); i++) {
        size_t at = byte_offset(spot, size, traits, i);
        if (at >= SLOT_ROOM)
            continue;
        uint8_t *byte = &spot.object->bytes[at];
        *byte ^= (*byte ^ value >> 8 * i) & mask >> 8 * i & ~spot.object->pinned[at];
    }
}

void spot_pin(struct spot spot, size_t size, uint32_t traits, uint64_t mask)
{
    spot_reserve(spot, size);
    for (size_t i = 0; i < MIN(size, sizeof mask); i++) {
        size_t at = byte_offset(spot, size, traits, i);
        if (at < SLOT_ROOM)
            spot.object->pinned[at] |= mask >> 8 * i;
    }
}
