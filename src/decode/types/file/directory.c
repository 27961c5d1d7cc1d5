/* The entries that getdents and getdents64 return. */
#include "decode/decoder.h"

#include <limits.h>

/* Steps through entries of varying length. Another thread may have overwritten them, so the
 * lengths are not trusted. */
struct listing {
    const struct type *header;
    struct place entry; /* loaded as far as memory allows */
    uint64_t size;      /* of the entry: what it claims, within what is left */
    uint64_t left;      /* of the result, from the entry onwards */
};

static bool listing_next(struct listing *listing)
{
    listing->entry = place_offset(listing->entry, listing->size);
    listing->left -= listing->size;
    listing->size = 0;
    if (MIN(listing->left, listing->entry.size) < listing->header->size)
        return false;

    uint64_t claimed = place_field(listing->entry, listing->header, "d_reclen");
    listing->size = MIN(claimed, listing->left);
    return listing->size >= listing->header->size;
}

static struct value *count_entries(struct decoder *decoder, struct listing listing)
{
    struct value *address = value_unread(decoder->arena, listing.entry.address);
    uint64_t count = 0;

    while (listing_next(&listing))
        count++;
    address->comment = value_notation(decoder->arena, listing.left ? "%+ entries" : "% entries");
    value_add(address->comment, "entries", value_integer(decoder->arena, count, 0));
    return address;
}

static struct value *decode_entry(struct decoder *decoder, const struct listing *listing)
{
    struct value *entry = decode_type(decoder, listing->header, listing->entry);
    bool type_is_last = !value_child(entry, "d_type");
    uint64_t room = listing->size - listing->header->size;

    if (room > type_is_last)
        value_add(entry, "d_name",
                  decode_bytes(decoder, place_offset(listing->entry, listing->header->size),
                               MIN(room - type_is_last, NAME_MAX + 1),
                               TYPE_TERMINATED | TYPE_WHOLE));
    if (type_is_last && room > 0)
        value_add(entry, "d_type",
                  decode_type(decoder, TYPE(dirent_type),
                              place_offset(listing->entry, listing->size - 1)));
    return entry;
}

static struct value *list_entries(struct decoder *decoder, struct listing listing)
{
    struct value *entries = value_new(decoder->arena, VALUE_ARRAY);

    while (listing_next(&listing) && decoder_budget(decoder) > 0)
        value_add(entries, NULL, decode_entry(decoder, &listing));
    if (listing.left == 0)
        return entries;
    if (!entries->first)
        return value_unread(decoder->arena, listing.entry.address);
    entries->traits |= VALUE_TRUNCATED;
    if (listing.entry.size < MIN(listing.left, listing.header->size))
        entries->number = listing.entry.address;
    return entries;
}

static struct value *decode_listing(struct decoder *decoder, const struct type *header,
                                    struct place pointer, uint64_t size)
{
    struct place place = place_at(place_unsigned(pointer, 0, decoder->abi->word_size), PHASE_EXIT);

    if (place_is_pending(decoder, place))
        return decode_pending(decoder);

    uint64_t length = decoder->call->result;
    if (decoder->failed || length > size)
        return value_unread(decoder->arena, place.address);
    place_load_some(decoder, &place, MIN(length, decoder_budget(decoder) / 2));

    struct listing listing = {.header = header, .entry = place, .left = length};
    return decoder->options->verbose ? list_entries(decoder, listing)
                                     : count_entries(decoder, listing);
}

EXTERN_TYPE(dirents)
{
    return decode_listing(decoder, TYPE(dirent_header), place, parameters[0]);
}

EXTERN_TYPE(dirents64)
{
    return decode_listing(decoder, TYPE(dirent64_header), place, parameters[0]);
}
