#include "decode/types/replies.h"

/* A value can be in only one list. */
static void add_copy(struct arena *arena, struct value *parent, const char *name,
                     const struct value *value)
{
    struct value *copy = arena_copy(arena, value, sizeof *value);

    copy->next = NULL;
    value_add(parent, name, copy);
}

struct value *request_with_reply(struct arena *arena, struct value *request, struct value *reply)
{
    struct value *both = value_changed(arena, request, reply);
    struct value *fields = value_new(arena, VALUE_STRUCT);

    fields->traits = request->traits;
    value_each(field, request)
        add_copy(arena, fields, field->name, field);
    add_copy(arena, fields, "reply", reply);

    struct value *shown = value_notation(arena, "%");
    value_add(shown, NULL, both);
    shown->meaning = fields;
    return shown;
}
