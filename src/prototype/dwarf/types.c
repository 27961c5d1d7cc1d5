/* Turns the types of C and C++ into those of descriptions. */
#include "prototype/dwarf/reading.h"

#include "base/vector.h"

enum { MAX_FIELDS = 8 };

static struct c_type convert(struct reading *reading, Dwarf_Die *type, bool shallow);

static struct type *keep(struct reading *reading, struct type type)
{
    return arena_copy(&reading->arena, &type, sizeof type);
}

static struct c_type scalar(enum passing passing, const struct type *type)
{
    return (struct c_type){passing, type->size, type, type, .is_plain = true};
}

static uint64_t size_of(Dwarf_Die *type)
{
    uint64_t size;

    return die_number(type, DW_AT_byte_size, &size) ? size : 0;
}

static bool is_integer_size(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Finds a DIE's type, past typedefs and qualifiers. Fails for void. */
static bool find_type(struct reading *reading, Dwarf_Die *die, Dwarf_Die *type, bool *is_const)
{
    Dwarf_Die from = *die;

    for (int depth = 0; depth < MAX_DWARF_DEPTH; depth++, from = *type) {
        if (!die_follow(reading, &from, DW_AT_type, type))
            return false;
        if (dwarf_hasattr(type, DW_AT_signature))
            return die_follow(reading, type, DW_AT_signature, type);

        int tag = dwarf_tag(type);
        *is_const |= tag == DW_TAG_const_type;
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type)
            return true;
    }
    reading->is_damaged = true;
    return false;
}

static bool is_signed(Dwarf_Die *type)
{
    uint64_t encoding;

    return die_number(type, DW_AT_encoding, &encoding) &&
           (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char);
}

/* Its signed and unsigned kinds mostly hold numbers. */
static bool is_char(Dwarf_Die *type)
{
    return dwarf_tag(type) == DW_TAG_base_type && strcmp(dwarf_diename(type) ?: "", "char") == 0;
}

static struct c_type convert_base(struct reading *reading, Dwarf_Die *die)
{
    uint64_t size = size_of(die), encoding = 0;
    struct type type = {.kind = TYPE_INTEGER, .size = (uint32_t)size};

    die_number(die, DW_AT_encoding, &encoding);
    if (encoding == DW_ATE_float && (size == sizeof(float) || size == sizeof(double))) {
        type.kind = TYPE_FLOAT;
        return scalar(PASSED_AS_FLOAT, keep(reading, type));
    }
    if (encoding == DW_ATE_boolean && size == 1)
        return scalar(PASSED_AS_INTEGER, DESCRIBED(reading->abi, bool));
    if (is_integer_size(size) && (is_signed(die) || encoding == DW_ATE_unsigned ||
                                  encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF)) {
        type.traits = (is_signed(die) ? TYPE_SIGNED : 0) | (is_char(die) ? TYPE_CHARACTER : 0);
        return scalar(PASSED_AS_INTEGER, keep(reading, type));
    }
    /* A long double is returned in a register even where no struct is. */
    return (struct c_type){.passing = PASSED_OTHERWISE,
                           .size = size,
                           .is_plain = size < 16 ? encoding == DW_ATE_float
                                                 : size == 2 * (uint64_t)reading->abi->word_size};
}

/* The field holds each one's position meanwhile, so that the first name of a value wins. */
static int compare_constants(const void *a, const void *b)
{
    const struct constant *left = a, *right = b;

    return COMPARE(left->value, right->value) ?: COMPARE(left->field, right->field);
}

static struct c_type convert_enum(struct reading *reading, Dwarf_Die *die)
{
    VECTOR(struct constant) constants = {0};
    Dwarf_Die base;
    bool has_sign = is_signed(find_type(reading, die, &base, &(bool){false}) ? &base : die);
    uint64_t size = size_of(die), value;

    if (!is_integer_size(size))
        return (struct c_type){.passing = PASSED_OTHERWISE, .size = size};
    die_each_child(reading, child, die)
    {
        const char *name = die_identifier(reading, child);
        if (name && die_number(child, DW_AT_const_value, &value))
            vector_push(&constants,
                        (struct constant){name, extend(value, size, has_sign), constants.count});
    }
    vector_sort(&constants, compare_constants);

    struct constant *kept = arena_zalloc(&reading->arena, constants.count * sizeof *kept);
    for (size_t i = 0; i < constants.count; i++)
        kept[i] = (struct constant){constants.items[i].name, constants.items[i].value, 0};
    struct type type = {.kind = TYPE_ENUM,
                        .traits = has_sign ? TYPE_SIGNED : 0,
                        .size = (uint32_t)size,
                        .count = (uint32_t)constants.count,
                        .constants = kept};
    vector_free(&constants);
    return scalar(PASSED_AS_INTEGER, keep(reading, type));
}

static bool is_record(Dwarf_Die *type)
{
    int tag = dwarf_tag(type);

    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool convert_field(struct reading *reading, Dwarf_Die *die, uint64_t record_size,
                          struct member *field)
{
    Dwarf_Die type;
    uint64_t offset;

    if (dwarf_tag(die) != DW_TAG_member || dwarf_hasattr(die, DW_AT_bit_size) ||
        !die_number(die, DW_AT_data_member_location, &offset) ||
        !find_type(reading, die, &type, &(bool){false}) || is_record(&type))
        return false;
    *field = (struct member){.name = die_identifier(reading, die),
                             .type = convert(reading, &type, true).brief,
                             .offset = (uint32_t)offset};
    return field->name && field->type && offset < record_size &&
           offset + field->type->size <= record_size &&
           offset % MIN(field->type->size, reading->abi->word_size) == 0;
}

/* Only a struct of a few scalars can be shown. */
static struct c_type convert_record(struct reading *reading, Dwarf_Die *die)
{
    struct c_type record = {.passing = PASSED_OTHERWISE, .size = size_of(die), .is_record = true};
    struct member fields[MAX_FIELDS];
    uint32_t count = 0;
    bool has_float = false;

    die_each_child(reading, child, die)
    {
        if (count == MAX_FIELDS || !convert_field(reading, child, record.size, &fields[count]))
            return record;
        has_float |= fields[count++].type->kind == TYPE_FLOAT;
    }
    if (count == 0 || record.size > MAX_FIELDS * sizeof(uint64_t))
        return record;
    record.is_plain = true;
    if (record.size <= reading->abi->word_size && !has_float)
        record.passing = PASSED_AS_INTEGER;
    record.shown = record.brief =
        keep(reading,
             (struct type){.kind = TYPE_STRUCT,
                           .size = (uint32_t)record.size,
                           .count = count,
                           .members = arena_copy(&reading->arena, fields, count * sizeof *fields)});
    return record;
}

/* A char * that is not const may be a buffer with nothing in it yet. */
static struct c_type convert_pointer(struct reading *reading, Dwarf_Die *die, bool shallow)
{
    struct type type = {.kind = TYPE_ADDRESS, .size = reading->abi->word_size};
    Dwarf_Die pointee;
    bool is_const = false, has_pointee = find_type(reading, die, &pointee, &is_const);

    if (has_pointee && is_const && is_char(&pointee) && dwarf_tag(die) == DW_TAG_pointer_type)
        return scalar(PASSED_AS_INTEGER, DESCRIBED(reading->abi, string));

    struct c_type pointer = scalar(PASSED_AS_INTEGER, keep(reading, type));
    if (has_pointee && !shallow && is_record(&pointee)) {
        type.kind = TYPE_POINTER;
        type.traits = TYPE_IN;
        type.inner = convert(reading, &pointee, true).shown;
        if (type.inner)
            pointer.shown = keep(reading, type);
    }
    return pointer;
}

static struct c_type convert_anew(struct reading *reading, Dwarf_Die *type)
{
    if (is_record(type))
        return convert_record(reading, type);
    if (dwarf_tag(type) == DW_TAG_base_type)
        return convert_base(reading, type);
    if (dwarf_tag(type) == DW_TAG_enumeration_type)
        return convert_enum(reading, type);
    return (struct c_type){.passing = PASSED_OTHERWISE};
}

/* A field is converted shallowly and is never a record, so this recursion ends. */
static struct c_type convert(struct reading *reading, Dwarf_Die *type, bool shallow)
{
    int tag = dwarf_tag(type);

    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
        tag == DW_TAG_rvalue_reference_type)
        return convert_pointer(reading, type, shallow);

    struct c_type *known = map_get(&reading->types, (uintptr_t)type->addr);
    if (!known) {
        known = ARENA_NEW(&reading->arena, struct c_type);
        *known = convert_anew(reading, type);
        map_put(&reading->types, (uintptr_t)type->addr, known);
    }
    return *known;
}

struct c_type type_of_die(struct reading *reading, Dwarf_Die *die)
{
    Dwarf_Die type;

    if (!find_type(reading, die, &type, &(bool){false}))
        return (struct c_type){.passing = PASSED_NOT, .is_plain = true};
    return convert(reading, &type, false);
}
