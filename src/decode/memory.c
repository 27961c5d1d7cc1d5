/* Reads a call's memory through its source. What is read at entry is kept, so that an argument
 * can be decoded again at exit with both the old bytes and the new. */
#include "decode/decoder.h"

enum {
    BASE_BUDGET = 8 << 20,
    MAX_STRING_BUDGET = 256 << 20,
    STRINGS_IN_BUDGET = 1024, /* as many as one writev can have */
    FIRST_READ = 64 << 10,
};

struct snapshot {
    remote_addr address;
    const uint8_t *bytes;
    size_t size;
    struct snapshot *next;
};

size_t decoder_budget(const struct decoder *decoder)
{
    size_t strings = MIN(decoder->options->string_limit, MAX_STRING_BUDGET / STRINGS_IN_BUDGET);
    size_t total = BASE_BUDGET + strings * STRINGS_IN_BUDGET;

    return total - MIN(decoder->arena->used - decoder->spent_before, total);
}

static OUT_OF_LINE void recall(const struct decoder *decoder, struct place *place, size_t size)
{
    for (const struct snapshot *snapshot = decoder->snapshots; snapshot && place->size < size;
         snapshot = snapshot->next) {
        struct place kept = place_offset((struct place){snapshot->bytes, snapshot->size},
                                         place->address - snapshot->address);
        if (kept.size > place->size) {
            place->bytes = kept.bytes;
            place->size = kept.size;
        }
    }
    place->size = MIN(place->size, size);
}

static void remember(struct decoder *decoder, const struct place *place)
{
    struct snapshot *snapshot = arena_alloc(decoder->arena, sizeof *snapshot);

    *snapshot = (struct snapshot){place->address, place->bytes, place->size, decoder->snapshots};
    decoder->snapshots = snapshot;
}

static inline void fetch(struct decoder *decoder, struct place *place, size_t size)
{
    uint8_t *bytes = arena_alloc(decoder->arena, size);
    ssize_t count =
        decoder->source->read(decoder->source, place->phase, place->address, bytes, size);

    if (count > (ssize_t)place->size) {
        place->bytes = bytes;
        place->size = (size_t)count;
    }
}

void place_load_some(struct decoder *decoder, struct place *place, size_t size)
{
    if (place->size >= size || place->address == 0 || place_is_pending(decoder, *place))
        return;
    if (decoder->options->shallow && !place->is_text)
        return;
    if (place->phase < decoder->phase) {
        recall(decoder, place, size);
        return;
    }
    /* A huge length is usually wrong: see that some of it is there before allocating it all. */
    if (size > MIN_PAGE_SIZE)
        size = MIN(size, decoder_budget(decoder) + MIN_PAGE_SIZE);
    fetch(decoder, place, MIN(size, FIRST_READ));
    if (size > FIRST_READ && place->size >= FIRST_READ)
        fetch(decoder, place, size);
    if (place->phase == PHASE_ENTRY && place->size > 0)
        remember(decoder, place);
}

struct value *place_load(struct decoder *decoder, struct place *place, size_t size)
{
    if (place_is_pending(decoder, *place))
        return decode_pending(decoder);
    if (place->size < size)
        place_load_some(decoder, place, size);
    return place->size >= size ? NULL : value_unread(decoder->arena, place->address);
}

uint64_t place_field(struct place place, const struct type *type, const char *name)
{
    const struct member *field = struct_member(type, name);

    if (!field)
        abort();
    return (uint64_t)place_integer(place, field->offset, field->type->size, field->type->traits);
}

struct value *decode_fact(struct decoder *decoder, enum phase phase, enum fact fact, int64_t key)
{
    auto_buffer struct buffer text = {0};

    if (!decoder->source->fact(decoder->source, phase, fact, key, &text))
        return NULL;
    return value_bytes(decoder->arena, arena_copy(decoder->arena, text.bytes, text.length),
                       text.length);
}

bool decode_typed_fact(struct decoder *decoder, enum phase phase, enum fact fact, int64_t key,
                       void *record, size_t size)
{
    const struct value *bytes = decode_fact(decoder, phase, fact, key);

    if (!bytes || bytes->length != size)
        return false;
    memcpy(record, bytes->text, size);
    return true;
}

struct place decode_float_registers(struct decoder *decoder)
{
    if (!decoder->floats && decoder->phase == PHASE_ENTRY)
        decoder->floats = decode_fact(decoder, PHASE_ENTRY, FACT_FLOAT_ARGUMENTS, 0);
    if (!decoder->floats)
        return (struct place){0};
    return (struct place){(const uint8_t *)decoder->floats->text, .size = decoder->floats->length};
}
