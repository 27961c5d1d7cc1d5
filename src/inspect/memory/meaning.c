#include "inspect/memory/meaning.h"

#include "base/text.h"
#include "image/demangle.h"

enum { MAX_TYPE_NAME = 1024, MAX_OBJECT_SIZE = 1 << 24, MAX_STRING = 1 << 20 };

/* A short run of letters is as likely to be a number. A long one need not end with a NUL. */
enum { MIN_STRING = 3, MIN_UNTERMINATED_STRING = 12 };

static char *after_prefix(const char *text, const char *prefix)
{
    return text && starts_with(text, prefix) ? xstrdup(text + strlen(prefix)) : NULL;
}

static bool is_global(struct places *places, remote_addr address)
{
    return objects_end(places->objects, address) != 0;
}

/* Before the functions come the distance to the whole object, and its std::type_info. That has a
 * vtable of its own, and then the mangled name, after a * if the type is local to one file. */
static char *class_from_type_information(struct places *places, remote_addr vtable)
{
    struct snapshot *snapshot = places->snapshot;
    size_t word = snapshot->abi->word_size;
    uint64_t to_top = -extend(snapshot_word(snapshot, vtable - 2 * word, word), word, true);
    remote_addr type = snapshot_word(snapshot, vtable - word, word);
    char name[MAX_TYPE_NAME + 1] = {0};

    if (to_top > MAX_OBJECT_SIZE || !is_global(places, type) ||
        !is_global(places, snapshot_word(snapshot, type, word)))
        return NULL;
    snapshot->read(snapshot, snapshot_word(snapshot, type + word, word), name, MAX_TYPE_NAME);

    const char *type_name = name + (*name == '*');
    if (*type_name == '\0' || !strchr("123456789NSZ", *type_name))
        return NULL;

    auto_free char *symbol = xasprintf("_ZTS%s", type_name);
    auto_free char *demangled = demangle(symbol, true);
    return after_prefix(demangled, "typeinfo name for ");
}

char *class_of_vtable(struct places *places, remote_addr address)
{
    struct object_place global;

    if (address % places->snapshot->abi->word_size != 0 ||
        !objects_find(places->objects, address, &global))
        return NULL;
    if (!global.symbol)
        return class_from_type_information(places, address);
    return global.offset > 0 ? after_prefix(global.symbol, "vtable for ") : NULL;
}

char *class_of_object(struct places *places, remote_addr address)
{
    struct snapshot *snapshot = places->snapshot;

    return class_of_vtable(places, snapshot_word(snapshot, address, snapshot->abi->word_size));
}

static bool is_printable(unsigned char c)
{
    return c >= ' ' ? c != 0x7f : c != '\0' && strchr("\t\n\r\033", c);
}

size_t text_length(const char *bytes, size_t size)
{
    const unsigned char *text = (const unsigned char *)bytes;
    size_t length = 0, more;

    while (length < size && is_printable(text[length]) &&
           (more = utf8_sequence_length(text + length, size - length)) > 0)
        length += more;
    return length;
}

static bool is_code(const struct place *place)
{
    const char *section = place->kind == PLACE_GLOBAL ? place->global.section : NULL;

    return section ? place->mapping->executable && strcmp(section, ".rodata") != 0
                   : place->mapping->executable;
}

bool read_string(struct places *places, const struct place *place, size_t limit, struct buffer *out,
                 bool *is_cut)
{
    struct snapshot *snapshot = places->snapshot;
    size_t word = snapshot->abi->word_size,
           wanted = MIN(limit, MAX_STRING) + MIN_UNTERMINATED_STRING;

    if (!place->mapping || is_code(place))
        return false;

    char *bytes = buffer_reserve(out, wanted);
    size_t size = snapshot->read(snapshot, place->address, bytes, wanted);
    size_t length = text_length(bytes, size);
    bool is_ended = length < size && bytes[length] == '\0';
    bool is_constant =
        !place->mapping->writable && place->kind == PLACE_GLOBAL && !place->global.symbol;

    if (length < (!is_ended ? MIN_UNTERMINATED_STRING : is_constant ? 1 : MIN_STRING))
        return false;
    if (length <= word && maps_find(&snapshot->maps, snapshot_word(snapshot, place->address, word)))
        return false; /* the bytes of a pointer */
    out->length += MIN(length, limit);
    *is_cut = length > limit || !is_ended;
    return true;
}
