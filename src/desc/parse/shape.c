/* Finds the members whose shape (number, string, list or object) depends on a switch, so that
 * typed outputs can still give each field one type. */
#include "desc/parse/parser.h"

enum shape_kind {
    SHAPE_NOTHING,
    SHAPE_NUMBER,
    SHAPE_STRING,
    SHAPE_OBJECT,
    SHAPE_EXTERN,
    SHAPE_MIXED
};

struct shape {
    enum shape_kind kind;
    unsigned list_depth;
    const char *extern_name; /* only the code itself knows what an extern type makes */
};

static struct shape merge(struct shape a, struct shape b)
{
    if (a.kind == SHAPE_NOTHING)
        return b;
    if (b.kind == SHAPE_NOTHING ||
        (a.kind == b.kind && a.list_depth == b.list_depth && a.extern_name == b.extern_name))
        return a;
    return (struct shape){.kind = SHAPE_MIXED};
}

static struct shape shape_of(const struct type *type)
{
    struct shape shape = {0};

    switch (type->kind) {
    case TYPE_NONE:
        return shape;
    case TYPE_INTEGER:
    case TYPE_FLOAT:
        return (struct shape){.kind = SHAPE_NUMBER};
    case TYPE_ENUM:
        return (struct shape){.kind = type->traits & TYPE_NUMERIC ? SHAPE_NUMBER : SHAPE_STRING};
    case TYPE_ADDRESS:
    case TYPE_BYTES:
        return (struct shape){.kind = SHAPE_STRING};
    case TYPE_FLAGS:
    case TYPE_PARTS:
        return (struct shape){.kind = SHAPE_STRING, .list_depth = 1};
    case TYPE_NOTATION:
        if (type->count == 1)
            return shape_of(type->members[0].type);
        return (struct shape){.kind = type->count == 0 ? SHAPE_STRING : SHAPE_OBJECT};
    case TYPE_STRUCT:
        return (struct shape){.kind = SHAPE_OBJECT};
    case TYPE_POINTER:
    case TYPE_APPLY:
        return shape_of(type->inner);
    case TYPE_ARRAY:
        shape = shape_of(type->inner);
        shape.list_depth++;
        return shape;
    case TYPE_SWITCH:
        for (size_t i = 0; i < type->count; i++)
            shape = merge(shape, shape_of(type->branches[i].type));
        return type->inner ? merge(shape, shape_of(type->inner)) : shape;
    case TYPE_EXTERN:
        return (struct shape){.kind = SHAPE_EXTERN, .extern_name = type->label};
    }
    abort();
}

bool type_shape_varies(const struct type *type)
{
    return shape_of(type).kind == SHAPE_MIXED;
}

static bool holds_only_integers(const struct type *type)
{
    switch (type->kind) {
    case TYPE_FLOAT:
        return false;
    case TYPE_STRUCT:
        for (size_t i = 0; i < type->count; i++)
            if (!holds_only_integers(type->members[i].type))
                return false;
        return !(type->traits & TYPE_PACKED);
    case TYPE_SWITCH:
        for (size_t i = 0; i < type->count; i++)
            if (!holds_only_integers(type->branches[i].type))
                return false;
        return !type->inner || holds_only_integers(type->inner);
    case TYPE_ARRAY:
    case TYPE_APPLY:
        return holds_only_integers(type->inner);
    default:
        return true;
    }
}

bool type_passes_as_integer(const struct type *type)
{
    return type->size <= sizeof(uint64_t) && !(type->traits & TYPE_VARIABLE) &&
           holds_only_integers(type);
}

typedef VECTOR(struct member *) member_pointers;

static void collect_arguments(const struct signature *signature, member_pointers *all)
{
    for (size_t i = 0; i < signature->argument_count; i++)
        if (!(signature->arguments[i].traits & MEMBER_HIDDEN))
            vector_push(all, (struct member *)&signature->arguments[i]);
    for (size_t i = 0; i < signature->branch_count; i++)
        collect_arguments(signature->branches[i].signature, all);
    if (signature->otherwise)
        collect_arguments(signature->otherwise, all);
}

void mark_varying_arguments(const struct signature *signature)
{
    member_pointers all = {0};

    collect_arguments(signature, &all);
    vector_each(argument, &all) {
        struct shape shape = {0};
        vector_each(other, &all)
            if (strcmp((*other)->name, (*argument)->name) == 0)
                shape = merge(shape, shape_of((*other)->type));
        if (shape.kind == SHAPE_MIXED)
            (*argument)->traits |= MEMBER_VARIES;
    }
    vector_free(&all);
}
