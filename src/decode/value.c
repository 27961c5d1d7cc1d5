#include "decode/value.h"

struct value *value_float(struct arena *arena, uint64_t bits, size_t size)
{
    float narrow;

    if (size == sizeof(double))
        return value_of_number(arena, VALUE_FLOAT, bits, 0);
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&bits, &(double){narrow}, sizeof bits);
    return value_of_number(arena, VALUE_FLOAT, bits, VALUE_SINGLE);
}

struct value *value_address(struct arena *arena, remote_addr address)
{
    return value_of_number(arena, VALUE_ADDRESS, address, 0);
}

static struct value *value_of_text(struct arena *arena, enum value_kind kind, const char *text)
{
    struct value *value = value_new(arena, kind);

    value->text = text;
    return value;
}

struct value *value_name(struct arena *arena, const char *name)
{
    return value_of_text(arena, VALUE_NAME, name);
}

struct value *value_notation(struct arena *arena, const char *template)
{
    return value_of_text(arena, VALUE_NOTATION, template);
}

struct value *value_symbol(struct arena *arena, uint64_t number, const char *name, unsigned traits)
{
    struct value *value = value_of_number(arena, VALUE_ENUM, number, traits);

    if (name)
        value_add_name(arena, value, name);
    return value;
}

struct value *value_changed(struct arena *arena, struct value *before, struct value *after)
{
    struct value *value = value_new(arena, VALUE_CHANGED);

    value_add(value, NULL, before);
    value_add(value, NULL, after);
    return value;
}

void value_add_name(struct arena *arena, struct value *parent, const char *name)
{
    value_add(parent, NULL, value_name(arena, name));
}

void value_adopt(struct value *parent, struct value *other)
{
    for (struct value *child = other->first, *next; child; child = next) {
        next = child == other->last ? NULL : child->next;
        value_add(parent, child->name, child);
    }
    parent->traits |= other->traits & VALUE_TRUNCATED;
}

struct value *value_child(const struct value *parent, const char *name)
{
    value_each(child, parent)
        if (child->name && strcmp(child->name, name) == 0)
            return child;
    return NULL;
}

bool value_equal(const struct value *a, const struct value *b)
{
    if (a->kind != b->kind || a->number != b->number)
        return false;
    if (a->kind == VALUE_BYTES)
        return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
    for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
        if (!value_equal(a, b))
            return false;
    return !a && !b;
}
