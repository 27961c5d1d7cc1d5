/* Makes a signature from a function's DIE. An argument is found by the ABI's convention as far as
 * that is certain, and otherwise by the location that the compiler gives it, or not at all. */
#include "prototype/dwarf/reading.h"

#include "arch/convention.h"

#include <string.h>

enum { MAX_SOURCE_PARAMETERS = MAX_ARGUMENT_WORDS + MAX_FLOAT_ARGUMENTS };

struct parameter {
    Dwarf_Die declaration, instance;
    bool has_instance;
    struct c_type type;
    struct slot located, slot;
};

struct parameters {
    struct parameter items[MAX_SOURCE_PARAMETERS];
    size_t count;
    bool has_more;
};

static void collect(struct reading *reading, Dwarf_Die *parent, struct parameters *parameters)
{
    die_each_child(reading, child, parent)
    {
        int tag = dwarf_tag(child);
        if (tag == DW_TAG_GNU_formal_parameter_pack && dwarf_tag(parent) != tag)
            collect(reading, child, parameters);
        else if (tag == DW_TAG_formal_parameter && parameters->count < MAX_SOURCE_PARAMETERS)
            parameters->items[parameters->count++] = (struct parameter){.declaration = *child};
        else if (tag == DW_TAG_formal_parameter || tag == DW_TAG_unspecified_parameters)
            parameters->has_more = true;
    }
}

static bool attach_instance(struct reading *reading, struct parameters *parameters,
                            Dwarf_Die instance)
{
    const void *origin = die_origin(reading, instance).addr;

    for (struct parameter *each = parameters->items; each < parameters->items + parameters->count;
         each++) {
        if (die_origin(reading, each->declaration).addr == origin) {
            each->instance = instance;
            each->has_instance = true;
            return true;
        }
    }
    return false;
}

/* Lists the parameters in the order of the source, and says whether this instance of the function
 * has just those. One abstract constructor has the hidden parameters of all its variants. */
static bool list_parameters(struct reading *reading, Dwarf_Die *function,
                            struct parameters *parameters)
{
    Dwarf_Die origin = die_origin(reading, *function);
    struct parameters instances = {0};
    bool same = true;
    size_t kept = 0;

    collect(reading, &origin, parameters);
    collect(reading, function, &instances);
    for (size_t i = 0; i < instances.count; i++)
        same &= attach_instance(reading, parameters, instances.items[i].declaration);
    for (size_t i = 0; i < parameters->count; i++) {
        struct parameter *parameter = &parameters->items[i];
        if (!parameter->has_instance && die_flag(&parameter->declaration, DW_AT_artificial) &&
            i > 0)
            continue;
        same &= parameter->has_instance;
        parameter->type = type_of_die(reading, &parameter->declaration);
        parameters->items[kept++] = *parameter;
    }
    parameters->count = kept;
    return same;
}

static bool is_optimized_by_clang(struct dwarf_function *function)
{
    return strstr(function->producer, "clang") &&
           (dwarf_hasattr(&function->die, DW_AT_call_all_calls) ||
            dwarf_hasattr(&function->die, DW_AT_GNU_all_call_sites));
}

/* gcc renames a function whose parameters or result it changes, as in f.isra.0. clang does not. */
static bool is_rewritten(struct dwarf_function *function)
{
    Dwarf_Die *die = &function->die;
    uint64_t convention;

    return strchr(function->symbol, '.') ||
           (die_number(die, DW_AT_calling_convention, &convention) && convention != DW_CC_normal) ||
           (is_optimized_by_clang(function) &&
            (function->is_local || !die_flag(die, DW_AT_external)));
}

/* How many words come before the first parameter, or -1 if that is uncertain. */
static int hidden_words(const struct convention *convention, struct c_type result)
{
    if (!convention->result_address_is_argument || (!result.is_record && result.is_plain))
        return 0;
    if (result.is_record && (result.size > convention->largest_register_result ||
                             convention->largest_register_result == 0))
        return 1;
    return result.is_plain ? 0 : -1;
}

/* Without a prototype, C passes a float as a double. */
static bool is_promoted(struct dwarf_function *function, struct c_type type)
{
    return type.passing == PASSED_AS_FLOAT && type.size == sizeof(float) && !function->is_cxx &&
           !die_flag(&function->die, DW_AT_prototyped);
}

static void place_by_convention(const struct abi *abi, struct dwarf_function *function,
                                struct c_type result, struct parameters *parameters)
{
    int hidden = hidden_words(arch_convention(abi), result);
    uint32_t size = (uint32_t)hidden * abi->word_size, floats = 0;

    for (size_t i = 0; hidden >= 0 && i < parameters->count; i++) {
        struct parameter *parameter = &parameters->items[i];
        enum passing passing = parameter->type.passing;
        if (passing == PASSED_NOT || passing == PASSED_OTHERWISE ||
            is_promoted(function, parameter->type))
            return;
        if (passing == PASSED_AS_FLOAT && floats < abi->float_registers) {
            parameter->slot = (struct slot){SLOT_FLOATS, floats++ * (uint32_t)sizeof(uint64_t)};
        } else {
            parameter->slot = (struct slot){SLOT_WORDS, size};
            size += (uint32_t)align_up(parameter->type.size, abi->word_size);
        }
    }
}

static bool is_same_slot(struct slot a, struct slot b)
{
    return a.kind == b.kind && a.offset == b.offset;
}

/* An attribute such as regparm or ms_abi shows only in this way. */
static bool is_contradicted(const struct abi *abi, const struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) {
        const struct parameter *parameter = &parameters->items[i];
        if (parameter->slot.kind == SLOT_UNKNOWN || parameter->located.kind == SLOT_UNKNOWN)
            continue;
        if (parameter->located.kind != SLOT_SPILLED) {
            if (!is_same_slot(parameter->slot, parameter->located))
                return true;
        } else if (i == 0 && arch_convention(abi)->register_count == 0 &&
                   parameter->type.size == abi->word_size) {
            return true; /* a whole word that came on the stack would have stayed there */
        }
    }
    return false;
}

static void place_by_location(struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->count; i++) {
        struct parameter *parameter = &parameters->items[i];
        bool is_shared = false;

        for (size_t j = 0; j < parameters->count; j++)
            is_shared |= j != i && is_same_slot(parameter->located, parameters->items[j].located);
        if (parameter->slot.kind == SLOT_UNKNOWN && !is_shared)
            parameter->slot = parameter->located;
    }
}

/* Without this pass of gcc's, a location is where a variable lives after the prologue. */
static bool tracks_variables(const char *producer)
{
    static const char option[] = "-fno-var-tracking";
    const char *found = strstr(producer, option);

    return !found || found[strlen(option)] == '-';
}

static void place(const struct abi *abi, struct dwarf_function *function, bool is_regular,
                  struct c_type result, struct parameters *parameters)
{
    for (size_t i = 0; i < parameters->count && tracks_variables(function->producer); i++) {
        struct parameter *parameter = &parameters->items[i];
        if (parameter->has_instance && !is_promoted(function, parameter->type))
            parameter->located =
                locate_parameter(abi, &function->die, &parameter->instance, function->entry);
    }
    if (is_regular)
        place_by_convention(abi, function, result, parameters);
    if (is_contradicted(abi, parameters)) {
        parameters->count = 0;
        parameters->has_more = true;
    }
    place_by_location(parameters);

    /* Even where it keeps a parameter that is never used, clang has callers pass nothing in it. */
    for (size_t i = 0; i < parameters->count && is_optimized_by_clang(function); i++) {
        struct parameter *parameter = &parameters->items[i];
        if (!parameter->has_instance || !dwarf_hasattr(&parameter->instance, DW_AT_location))
            parameter->slot.kind = SLOT_UNKNOWN;
    }
}

static const struct expr *constant(struct reading *reading, uint64_t number)
{
    struct expr *expr = ARENA_NEW(&reading->arena, struct expr);

    *expr = (struct expr){.op = EXPR_NUMBER, .number = number};
    return expr;
}

/* Completes the argument and the signature's extent, if its value can be had. */
static bool bind(struct reading *reading, struct parameter *parameter, struct member *argument,
                 struct signature *signature)
{
    uint32_t word = reading->abi->word_size, offset = parameter->slot.offset;
    uint64_t end = align_up(offset + parameter->type.size, word), value;
    enum passing passing = parameter->type.passing;

    if (passing == PASSED_NOT || passing == PASSED_OTHERWISE)
        return false;
    if (parameter->slot.kind == SLOT_FLOATS && passing == PASSED_AS_FLOAT) {
        argument->traits = MEMBER_FLOAT_REGISTER;
        signature->float_count = MAX(signature->float_count, offset / sizeof(uint64_t) + 1);
    } else if (parameter->slot.kind == SLOT_WORDS && end <= (uint64_t)MAX_ARGUMENT_WORDS * word) {
        signature->size = MAX(signature->size, (uint32_t)end);
    } else if (passing == PASSED_AS_INTEGER && parameter->has_instance &&
               die_number(&parameter->instance, DW_AT_const_value, &value)) {
        argument->value = constant(reading, value);
    } else {
        return false;
    }
    argument->offset = offset;
    argument->type = die_flag(&parameter->declaration, DW_AT_artificial) ? parameter->type.brief
                                                                         : parameter->type.shown;
    return true;
}

/* The parameters of a pack share one name. */
static const char *name_of(struct reading *reading, struct parameter *parameter,
                           const struct member *earlier, size_t index)
{
    const char *name = die_identifier(reading, &parameter->declaration);

    for (size_t i = 0; name && i < index; i++)
        if (strcmp(earlier[i].name, name) == 0)
            name = NULL;
    if (name)
        return name;

    auto_free char *numbered = xasprintf("arg%zu", index + 1);
    return arena_copy(&reading->arena, numbered, strlen(numbered));
}

static void add_arguments(struct reading *reading, struct parameters *parameters,
                          struct signature *signature)
{
    struct member *arguments = arena_zalloc(&reading->arena, parameters->count * sizeof *arguments);

    for (size_t i = 0; i < parameters->count; i++) {
        arguments[i].name = name_of(reading, &parameters->items[i], arguments, i);
        if (bind(reading, &parameters->items[i], &arguments[i], signature)) {
            signature->argument_count = (uint32_t)i + 1;
        } else {
            arguments[i].type = DESCRIBED(reading->abi, unknown);
            arguments[i].value = constant(reading, 0);
        }
    }
    signature->arguments = arguments;
    signature->variadic = parameters->has_more || signature->argument_count < parameters->count;
}

static const struct type *result_type(const struct abi *abi, struct c_type result, bool is_certain)
{
    static const struct type none = {.kind = TYPE_NONE};

    if (result.passing == PASSED_NOT)
        return &none;
    if (!is_certain || result.passing == PASSED_OTHERWISE ||
        (result.is_record && result.size > arch_convention(abi)->largest_register_result))
        return DESCRIBED(abi, unknown);
    return result.brief;
}

const struct signature *signature_from_dwarf(struct reading *reading,
                                             struct dwarf_function *function)
{
    const struct abi *abi = reading->abi;
    struct parameters parameters = {0};
    bool is_intact = list_parameters(reading, &function->die, &parameters);
    bool is_original = !is_rewritten(function);
    bool may_vary = arch_convention(abi)->varies_for_local_functions &&
                    !die_flag(&function->die, DW_AT_external);
    struct c_type result = type_of_die(reading, &function->die);
    Dwarf_Die declaration;

    /* libdw takes a broken reference to it for a lack of the attributes that it would give. */
    die_follow(reading, &function->die, DW_AT_specification, &declaration);
    if (parameters.count == 0 && result.passing == PASSED_NOT && !function->unit_has_types)
        return NULL;
    place(abi, function, is_intact && is_original && !may_vary, result, &parameters);

    struct signature *signature = ARENA_NEW(&reading->arena, struct signature);
    add_arguments(reading, &parameters, signature);
    signature->result =
        result_type(abi, result, is_original && !(may_vary && result.passing == PASSED_AS_FLOAT));
    return signature;
}
