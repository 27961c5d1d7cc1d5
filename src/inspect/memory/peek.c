/* --peek: some words, each explained by what it points to. */
#include "inspect/memory/describe.h"
#include "inspect/memory/meaning.h"
#include "inspect/memory/questions.h"
#include "output/json_syntax.h"
#include "output/quote.h"
#include "report/wording.h"

#include <inttypes.h>

enum { PEEKED_WORDS = 8, MIN_INLINE_TEXT = 4 };

/* Larger numbers are more likely to be bits than counts. */
#define LARGEST_COUNT INT64_C(10000000000000)

/* An address, and what is there. */
struct pointee {
    struct place place;
    char *vtable_class;
    struct buffer string;
    bool is_string, is_cut;
};

struct word {
    remote_addr address;
    uint64_t value;
    size_t size;
    const char *gap; /* why it cannot be read, or NULL */
    struct pointee pointee;
    size_t text_length; /* of its own bytes, if they are text and no pointer */
};

static struct pointee examine(struct answering *answering, remote_addr address)
{
    struct places *places = &answering->places;
    struct pointee pointee = {places_find(places, address), class_of_vtable(places, address)};

    pointee.is_string =
        !pointee.vtable_class && read_string(places, &pointee.place, answering->string_limit,
                                             &pointee.string, &pointee.is_cut);
    return pointee;
}

static void pointee_free(struct pointee *pointee)
{
    free(pointee->vtable_class);
    buffer_free(&pointee->string);
}

static struct word read_word(struct answering *answering, remote_addr address)
{
    struct snapshot *snapshot = answering->places.snapshot;
    struct word word = {address, .size = snapshot->abi->word_size};
    size_t count = snapshot->read(snapshot, address, &word.value, word.size);

    if (count < word.size) {
        word.gap = snapshot_explain_gap(snapshot, address + count);
        return word;
    }
    word.pointee = examine(answering, word.value);

    size_t length = text_length((const char *)&word.value, word.size);
    if (word.pointee.place.kind == PLACE_UNMAPPED && length >= MIN_INLINE_TEXT &&
        extend(word.value, length, false) == word.value)
        word.text_length = length;
    return word;
}

static void add_quoted(struct buffer *out, const char *bytes, size_t length)
{
    buffer_add_char(out, '"');
    quote_bytes(out, bytes, length, HEX_NEVER, "");
    buffer_add_char(out, '"');
}

static void add_pointee(struct answering *answering, struct pointee *pointee)
{
    struct buffer *out = answering->out;
    const struct place *place = &pointee->place;

    if (pointee->vtable_class) {
        buffer_add(out, "vtable for ");
        wording_add_name(out, pointee->vtable_class);
        return;
    }
    if (pointee->is_string) {
        add_quoted(out, buffer_text(&pointee->string), pointee->string.length);
        buffer_add(out, pointee->is_cut ? "... in " : " in ");
    }
    place_add_text(out, &answering->places, place);
    if (place->kind == PLACE_HEAP_BLOCK)
        buffer_add_format(out, ", %" PRIu64 " bytes", place->owner.end - place->owner.start);
}

static void add_text_word(struct answering *answering, struct word *word, size_t offset)
{
    struct buffer *out = answering->out;
    int64_t number = (int64_t)extend(word->value, word->size, true);

    buffer_add_format(out, "  +%-3zu ", offset);
    if (word->gap) {
        buffer_add_format(out, "cannot be read: %s\n", word->gap);
        return;
    }
    buffer_add_format(out, "0x%0*" PRIx64, (int)(2 * word->size), word->value);
    if (word->pointee.place.kind != PLACE_UNMAPPED) {
        buffer_add(out, "  ");
        add_pointee(answering, &word->pointee);
    } else if (word->text_length > 0) {
        buffer_add(out, "  the characters ");
        add_quoted(out, (const char *)&word->value, word->text_length);
    } else if (number != 0 && number > -LARGEST_COUNT && number < LARGEST_COUNT) {
        buffer_add_format(out, "  %" PRId64, number);
    }
    buffer_add_char(out, '\n');
}

static void add_json_pointee(struct answering *answering, const char *key, struct pointee *pointee)
{
    struct buffer *out = answering->out;

    json_add_key(out, key);
    if (pointee->place.kind == PLACE_UNMAPPED) {
        buffer_add(out, "null");
        return;
    }
    buffer_add_char(out, '{');
    place_add_json(out, &answering->places, &pointee->place);
    if (pointee->vtable_class)
        json_add_text_member(out, "vtable_of", pointee->vtable_class);
    if (pointee->is_string)
        json_add_text_member(out, "string", buffer_text(&pointee->string));
    if (pointee->is_cut)
        json_add_bool_member(out, "string_truncated", true);
    buffer_add_char(out, '}');
}

static void add_json_word(struct answering *answering, struct word *word, size_t offset)
{
    struct buffer *out = answering->out;

    json_open_element(out);
    json_add_number_member(out, "offset", (int64_t)offset);
    json_add_address_member(out, "address", word->address);
    if (word->gap) {
        json_add_text_member(out, "value", NULL);
        json_add_text_member(out, "unreadable", word->gap);
    } else {
        json_add_address_member(out, "value", word->value);
    }
    add_json_pointee(answering, "points_to", &word->pointee);
    if (word->text_length > 0) {
        json_add_key(out, "characters");
        json_add_bytes(out, (const char *)&word->value, word->text_length);
    }
    buffer_add_char(out, '}');
}

static void add_heading(struct answering *answering, remote_addr address)
{
    struct pointee pointee = examine(answering, address);
    struct buffer *out = answering->out;

    if (answering->json) {
        json_begin_object(out, "peek");
        json_add_address_member(out, "address", address);
        add_json_pointee(answering, "place", &pointee);
        json_open_array(out, "words");
    } else {
        buffer_add_format(out, "%#" PRIx64 ": ", address);
        add_pointee(answering, &pointee);
        buffer_add_char(out, '\n');
    }
    pointee_free(&pointee);
}

struct error *answer_peek(struct answering *answering, remote_addr address)
{
    struct snapshot *snapshot = answering->places.snapshot;
    size_t size = snapshot->abi->word_size;

    if (!snapshot_read(snapshot, address, &(uint64_t){0}, size))
        return snapshot_gap_error(snapshot, address);
    add_heading(answering, address);
    for (size_t offset = 0; offset < PEEKED_WORDS * size; offset += size) {
        struct word word = read_word(answering, address + offset);
        (answering->json ? add_json_word : add_text_word)(answering, &word, offset);
        pointee_free(&word.pointee);
    }
    buffer_add(answering->out, answering->json ? "]}\n" : "");
    return NULL;
}
