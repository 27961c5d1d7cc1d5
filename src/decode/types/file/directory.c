/* The entries that getdents and getdents64 return. */
#include "decode/decoder.h"

#include <limits.h>

/* Steps through entries of varying length. Another thread may have overwritten them, so the
 * lengths are not trusted. */
struct listing {
    const struct type *header;
    struct place entry; /* loaded as far as memory allows */
    uint64_t claimed;   /* the entry's d_reclen */
    uint64_t size;      /* of the entry: what it claims, within what is left */
    uint64_t left;      /* of the result, from the entry onwards */
    bool lost;          /* the entry is shorter than a header, so the next cannot be found */
};

static bool listing_next(struct decoder *decoder, struct listing *listing)
{
    if (listing->lost)
        return false;
    listing->entry = place_offset(listing->entry, listing->size);
    listing->left -= listing->size;
    if (listing->entry.size < listing->header->size)
        place_load_some(decoder, &listing->entry, MIN(listing->left, decoder_budget(decoder) / 2));
    if (MIN(listing->left, listing->entry.size) < listing->header->size)
        return false;

    listing->claimed = place_field(listing->entry, listing->header, "d_reclen");
    listing->size = MIN(listing->claimed, listing->left);
    listing->lost = listing->claimed < listing->header->size;
    return true;
}

/* By how much the entry's length is wrong, or NULL. */
static struct value *decode_misfit(struct decoder *decoder, const struct listing *listing)
{
    if (!listing->lost && listing->claimed == listing->size)
        return NULL;

    struct value *misfit =
        value_notation(decoder->arena, listing->lost ? "% bytes underflow" : "% bytes overflow");
    uint64_t bytes =
        listing->lost ? listing->header->size - listing->claimed : listing->claimed - listing->size;
    value_add(misfit, "bytes", value_integer(decoder->arena, bytes, 0));
    return misfit;
}

static struct value *count_entries(struct decoder *decoder, struct listing listing)
{
    struct value *address = value_unread(decoder->arena, listing.entry.address), *misfit = NULL;
    uint64_t count = 0;

    for (; listing_next(decoder, &listing); count++)
        misfit = decode_misfit(decoder, &listing);
    if (misfit) {
        struct value *commented = value_notation(decoder->arena, "% /* d_reclen % */");
        commented->meaning = value_add(commented, "address", address);
        value_add(commented, "misfit", misfit);
        address = commented;
    }

    bool maybe_more = listing.left > (listing.lost ? listing.header->size : 0);
    address->comment = value_notation(decoder->arena, maybe_more ? "%+ entries" : "% entries");
    value_add(address->comment, "entries", value_integer(decoder->arena, count, 0));
    return address;
}

static struct value *decode_entry(struct decoder *decoder, const struct listing *listing)
{
    struct value *entry = decode_type(decoder, listing->header, listing->entry);
    bool type_is_last = !value_child(entry, "d_type");
    uint64_t room = listing->lost ? 0 : listing->size - listing->header->size;

    value_child(entry, "d_reclen")->comment = decode_misfit(decoder, listing);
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

/* What is left when that is less than a header. Typed outputs give null, since it is no entry. */
static struct value *decode_remnant(struct decoder *decoder, const struct listing *listing)
{
    struct value *remnant = value_notation(decoder->arena, "%");

    value_add(remnant, "bytes", decode_bytes(decoder, listing->entry, listing->left, TYPE_HEX));
    remnant->meaning = value_unread(decoder->arena, listing->entry.address);
    return remnant;
}

static struct value *list_entries(struct decoder *decoder, struct listing listing)
{
    struct value *entries = value_new(decoder->arena, VALUE_ARRAY);

    while (listing_next(decoder, &listing)) {
        struct value *entry = value_add(entries, NULL, decode_entry(decoder, &listing));
        if (listing.size < listing.left &&
            (entry->last->kind == VALUE_UNREAD || decoder_budget(decoder) == 0)) {
            entries->traits |= VALUE_TRUNCATED;
            return entries;
        }
    }
    if (listing.left == 0 || listing.lost)
        return entries;
    if (!entries->first)
        return listing.left < listing.header->size
                   ? decode_remnant(decoder, &listing)
                   : value_unread(decoder->arena, listing.entry.address);
    if (listing.left < listing.header->size) {
        value_add(entries, NULL, decode_remnant(decoder, &listing));
    } else {
        entries->traits |= VALUE_TRUNCATED;
        entries->number = listing.entry.address;
    }
    return entries;
}

static struct value *decode_listing(struct decoder *decoder, const struct type *header,
                                    struct place pointer, uint64_t size)
{
    struct place place = place_at(place_unsigned(pointer, 0, decoder->abi->word_size), PHASE_EXIT);

    if (place_is_pending(decoder, place))
        return decode_pending(decoder);

    uint64_t length = decoder->call->result;
    if (decoder->failed || length > size || decoder->options->shallow)
        return value_unread(decoder->arena, place.address);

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
