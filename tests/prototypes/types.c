/* Compares described types with C's. */
#include "check.h"

#include <dwarf.h>
#include <fnmatch.h>

enum class { VOID, INTEGER, FLOAT, POINTER, ARRAY, RECORD, FUNCTION };

static const char *const class_names[] = {"void",     "an integer", "a float",   "a pointer",
                                          "an array", "a struct",   "a function"};

/* A C type, without its typedefs and qualifiers. */
struct c_type {
    Dwarf_Die die;
    enum class class;
    size_t size; /* 0 if it is incomplete */
    bool is_const, is_signed, is_unsigned;
};

/* Where a described type is used. */
struct site {
    struct check *check;
    const char *path;
    bool is_kernels; /* inside a syscall's type, whose names and signs are the kernel's */
    bool is_element;
};

static void compare_type(struct site site, const struct type *type, struct c_type c);

static uint64_t number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static bool is_named(Dwarf_Die *die, const char *pattern)
{
    return fnmatch(pattern, dwarf_diename(die) ?: "", 0) == 0;
}

static enum class class_of(Dwarf_Die *die) {
    switch (dwarf_tag(die)){
        case DW_TAG_base_type : return number_attribute(die, DW_AT_encoding) == DW_ATE_float
            ? FLOAT
            : INTEGER;
        case DW_TAG_enumeration_type : return INTEGER;
        case DW_TAG_pointer_type : return POINTER;
        case DW_TAG_array_type : return ARRAY;
        case DW_TAG_subroutine_type : return FUNCTION;
        default : return RECORD;
    }
}

/* The type of a variable, member or parameter; or what a pointer, array or function gives. */
static struct c_type type_of(Dwarf_Die die)
{
    struct c_type c = {.die = die};
    Dwarf_Attribute attribute;
    Dwarf_Word size = 0;
    int tag;

    do {
        if (!dwarf_formref_die(dwarf_attr(&c.die, DW_AT_type, &attribute), &c.die))
            return c;
        tag = dwarf_tag(&c.die);
        c.is_const |= tag == DW_TAG_const_type;
    } while (tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
             tag == DW_TAG_restrict_type);

    uint64_t encoding = tag == DW_TAG_base_type ? number_attribute(&c.die, DW_AT_encoding) : 0;
    c.class = class_of(&c.die);
    c.size = dwarf_aggregate_size(&c.die, &size) == 0 ? size : 0;
    c.is_signed = encoding == DW_ATE_signed;
    c.is_unsigned = encoding == DW_ATE_unsigned;
    return c;
}

static bool expect(struct site site, struct c_type c, enum class class, size_t size)
{
    if (c.class != class)
        mismatch(site.check, site.path, "is %s, not %s", class_names[c.class], class_names[class]);
    else if (size > 0 && c.size != size)
        mismatch(site.check, site.path, "has %zu bytes, not %zu", c.size, size);
    return c.class == class;
}

/* Only a decimal number shows its sign. A handle with named values is described as an enum. */
static void compare_number(struct site site, const struct type *type, struct c_type c)
{
    bool is_handle = type->kind == TYPE_ENUM && (type->traits & TYPE_HEX) && c.class == POINTER;
    bool is_decimal = type->kind == TYPE_INTEGER && !(type->traits & (TYPE_HEX | TYPE_OCTAL));

    expect(site, c, is_handle ? POINTER : INTEGER, type->size);
    if (is_decimal && !site.is_kernels &&
        (type->traits & TYPE_SIGNED ? c.is_unsigned : c.is_signed))
        mismatch(site.check, site.path, "is %s", c.is_signed ? "signed" : "unsigned");
}

static void compare_pointer(struct site site, const struct type *type, struct c_type c)
{
    if (!expect(site, c, POINTER, type->size))
        return;

    struct c_type pointee = type_of(c.die);
    /* An array of iovecs is read at exit for the sake of its buffers. */
    if ((type->traits & TYPE_OUT) && pointee.is_const && !is_named(&pointee.die, "iovec"))
        mismatch(site.check, site.path, "points to const, so it is no output");
    site.is_element = false;
    if (pointee.class != VOID)
        compare_type(site, type->inner, pointee);
}

static void compare_sequence(struct site site, const struct type *type, struct c_type c)
{
    if (c.class == ARRAY && type->size > c.size)
        mismatch(site.check, site.path, "has %zu bytes, not %u", c.size, type->size);

    struct c_type element = c.class == ARRAY ? type_of(c.die) : c;
    site.is_element = true;
    if (type->kind == TYPE_BYTES)
        expect(site, element, INTEGER, 1);
    else
        compare_type(site, type->inner, element);
}

/* A member of a record, or of one inside it. */
struct wanted {
    const char *name; /* a pattern */
    size_t offset;
    const struct type *like; /* one of its class and size; NULL if it may be anything */
    bool may_be_inside;      /* the offset need not be the member's start */
};

static bool resembles(const struct type *type, struct c_type c)
{
    bool is_pointer = type->kind == TYPE_ADDRESS || type->kind == TYPE_POINTER;
    enum class class = is_pointer                  ? POINTER
                       : type->kind == TYPE_STRUCT ? RECORD
                       : type->kind == TYPE_ARRAY  ? ARRAY
                                                   : INTEGER;

    return c.class == class && c.size == type->size;
}

static bool find_member(struct c_type record, struct wanted wanted, struct c_type *found)
{
    Dwarf_Die die;

    for (int end = dwarf_child(&record.die, &die); !end; end = dwarf_siblingof(&die, &die)) {
        size_t start = number_attribute(&die, DW_AT_data_member_location);
        struct c_type c = type_of(die);
        struct wanted inner = wanted;

        if (dwarf_tag(&die) != DW_TAG_member || wanted.offset - start >= MAX(c.size, 1))
            continue;
        *found = c;
        inner.offset -= start;
        if (is_named(&die, wanted.name) && (inner.offset == 0 || wanted.may_be_inside) &&
            (!wanted.like || resembles(wanted.like, c)))
            return true;
        if (c.class == RECORD && find_member(c, inner, found))
            return true;
    }
    return false;
}

/* The kernel's structs may have other names for their fields, and new ones in spare room. */
static void compare_field(struct site site, const struct member *field, struct c_type record,
                          size_t offset)
{
    struct c_type c;
    bool found = find_member(record, (struct wanted){field->name, offset, NULL, false}, &c);

    if (site.is_kernels && (!found || dwarf_tag(&c.die) == DW_TAG_union_type)) {
        if (find_member(record, (struct wanted){"*spare*", offset, NULL, true}, &c))
            return;
        found = find_member(record, (struct wanted){"*", offset, field->type, false}, &c);
    }
    site.check->fields++;
    if (found)
        compare_type(site, field->type, c);
    else
        mismatch(site.check, site.path, "is not at offset %zu", offset);
}

static const struct type *underlying(const struct type *type)
{
    while (type->kind == TYPE_APPLY)
        type = type->inner;
    return type;
}

static void compare_members(struct site site, const struct type *type, struct c_type c, size_t base)
{
    site.is_kernels |= map_get(&site.check->kernel.seen, (uintptr_t)type) != NULL;
    site.is_element = false;
    for (const struct member *field = type->members; field < type->members + type->count; field++) {
        auto_free char *path = xasprintf("%s.%s", site.path, field->name);
        struct site inner = site;

        inner.path = path;
        if (field->value || strcmp(field->name, "_") == 0)
            continue;
        if (!(field->traits & MEMBER_INLINE))
            compare_field(inner, field, c, base + field->offset);
        else if (underlying(field->type)->kind == TYPE_STRUCT)
            compare_members(site, underlying(field->type), c, base + field->offset);
    }
}

/* A description may stop short of the end, unless the struct is in an array. */
static void compare_struct(struct site site, const struct type *type, struct c_type c)
{
    if (!expect(site, c, RECORD, site.is_element ? type->size : 0))
        return;
    if (type->size > c.size)
        mismatch(site.check, site.path, "has only %zu bytes, not %u", c.size, type->size);
    compare_members(site, type, c, 0);
}

static void compare_extern(struct site site, const struct type *type, struct c_type c)
{
    if (type->size > 0 && type->size != c.size)
        mismatch(site.check, site.path, "has %zu bytes, not %u", c.size, type->size);
    if (type->size == 0 && type->inner && type->inner->kind != TYPE_BYTES)
        compare_type(site, type->inner, c);
}

static void compare_type(struct site site, const struct type *type, struct c_type c)
{
    switch (type->kind) {
    case TYPE_NONE:
        return;
    case TYPE_INTEGER:
    case TYPE_ENUM:
    case TYPE_FLAGS:
    case TYPE_PARTS:
    case TYPE_NOTATION:
        return compare_number(site, type, c);
    case TYPE_FLOAT:
        return (void)expect(site, c, FLOAT, type->size);
    case TYPE_ADDRESS:
        return (void)expect(site, c, POINTER, type->size);
    case TYPE_POINTER:
        return compare_pointer(site, type, c);
    case TYPE_BYTES:
    case TYPE_ARRAY:
        return compare_sequence(site, type, c);
    case TYPE_STRUCT:
        return compare_struct(site, type, c);
    case TYPE_EXTERN:
        return compare_extern(site, type, c);
    case TYPE_SWITCH:
        site.is_kernels |= map_get(&site.check->kernel.seen, (uintptr_t)type) != NULL;
        for (size_t i = 0; i < type->count; i++)
            compare_type(site, type->branches[i].type, c);
        break;
    case TYPE_APPLY:
        break;
    }
    if (type->inner)
        compare_type(site, type->inner, c);
}

/* How a record is passed: glibc's unions of pointers as a pointer, aarch64's va_list by
 * reference, and struct in_addr as its one member. */
static struct c_type as_passed(const struct check *check, struct c_type c)
{
    Dwarf_Die member;

    if (c.class != RECORD)
        return c;
    if (dwarf_tag(&c.die) == DW_TAG_union_type || c.size > 2 * sizeof(uint64_t))
        return (struct c_type){.die = c.die, .class = POINTER, .size = check->abi->word_size};
    return dwarf_child(&c.die, &member) == 0 && type_of(member).size == c.size ? type_of(member)
                                                                               : c;
}

/* A description may name some variadic arguments, which no header can confirm. */
static void compare_arguments(struct site site, const struct signature *signature, Dwarf_Die c)
{
    bool is_variadic = false;
    size_t count = 0;
    Dwarf_Die die;

    for (int end = dwarf_child(&c, &die); !end; end = dwarf_siblingof(&die, &die)) {
        is_variadic = dwarf_tag(&die) == DW_TAG_unspecified_parameters;
        if (is_variadic || count++ >= signature->argument_count)
            continue;

        const struct member *argument = &signature->arguments[count - 1];
        auto_free char *path = xasprintf("%s(%s)", site.path, argument->name);
        compare_type((struct site){.check = site.check, .path = path}, argument->type,
                     as_passed(site.check, type_of(die)));
    }
    if (count > signature->argument_count || (count < signature->argument_count && !is_variadic))
        mismatch(site.check, site.path, "has %zu arguments, not %u", count,
                 signature->argument_count);
    else if (is_variadic != (signature->variadic || count < signature->argument_count))
        mismatch(site.check, site.path, "is %svariadic", is_variadic ? "" : "not ");
}

void compare_function(struct check *check, const struct call_desc *function, Dwarf_Die pointer)
{
    const struct signature *signature = function->signature;
    struct c_type c = type_of(type_of(pointer).die);
    struct site site = {.check = check, .path = function->name};

    check->functions++;
    if (!expect(site, c, FUNCTION, 0))
        return;
    compare_arguments(site, signature, c.die);

    auto_free char *path = xasprintf("%s's result", function->name);
    site.path = path;
    if (signature->result->kind == TYPE_NONE)
        expect(site, type_of(c.die), VOID, 0);
    else
        compare_type(site, signature->result, type_of(c.die));
}
