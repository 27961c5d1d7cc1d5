/* Plans what decoding a type reads, as decode/typed.c and its neighbours read it. */
#include "fast/plan/planner.h"

static void plan_pointee(struct planner *planner, const struct type *type, struct site site,
                         const struct names *names)
{
    struct names inner = *names;

    inner.record.phase = site.phase;
    skip_unless(planner, site.address);
    plan_type(planner, type, site, &inner);
}

static void plan_pointer(struct planner *planner, const struct type *pointer, struct site site,
                         const struct names *names)
{
    struct operand address = site_integer(planner, site, pointer->size, 0);
    bool is_out = pointer->traits & TYPE_OUT;

    if (is_out && (pointer->traits & TYPE_IN))
        plan_pointee(planner, pointer->inner, site_at(address, PHASE_ENTRY), names);
    if (is_out && planner->phase == PHASE_ENTRY)
        return;
    if (pointer->expr)
        skip_unless(planner, plan_expr(planner, pointer->expr, names));
    else if (is_out)
        skip_if(planner, plan_failure(planner));
    plan_pointee(planner, pointer->reply ?: pointer->inner,
                 site_at(address, is_out ? PHASE_EXIT : site.phase), names);
}

static void plan_bytes(struct planner *planner, const struct type *type, struct site site,
                       const struct names *names)
{
    struct operand length =
        type->expr ? plan_expr(planner, type->expr, names) : constant(UINT64_MAX);
    size_t limit = type->traits & TYPE_WHOLE ? SIZE_MAX : one_more(planner->limits->string_limit);

    site_capture(planner, site, length, limit, type->traits & TYPE_TERMINATED);
}

static void plan_elements(struct planner *planner, const struct type *type, struct site array,
                          struct operand size, const struct names *names)
{
    REGION(planner);

    if (!has_address(array)) {
        for (size_t offset = 0; offset < size.number; offset += type->size)
            plan_type(planner, type, site_offset(array, offset), names);
        return;
    }

    struct site element = array;
    element.size = type->size;
    element.address = emit_value(planner, STEP_SET, constant(0), array.address, 0);
    element.bytes = emit_value(planner, STEP_SET, constant(0), array.bytes, 0);
    struct operand end = emit_value(planner, STEP_ADD, element.bytes, size, 0);
    uint32_t again = label_new(planner);

    label_place(planner, again);
    jump_if_equal(planner, element.bytes, end, planner->skip);
    plan_type(planner, type, element, names);
    emit_set(planner, element.address.base, plus(element.address, type->size));
    emit_set(planner, element.bytes.base, plus(element.bytes, type->size));
    jump(planner, again);
}

static void plan_array(struct planner *planner, const struct type *type, struct site site,
                       const struct names *names)
{
    const struct plan_limits *limits = planner->limits;
    struct operand count = plan_expr(planner, type->expr, names), size;
    size_t most = limits->verbose || (type->traits & TYPE_WHOLE)
                      ? UINT32_MAX
                      : one_more(MAX(limits->array_limit, limits->string_limit));

    /* The decoder compares only the lower half of a count with its limit. */
    if (is_constant(count) && count.number <= UINT32_MAX) {
        size = constant(MIN(count.number, most) * type->inner->size);
    } else {
        emit(planner, STEP_REQUIRE_AT_MOST, 0, count, constant(UINT32_MAX), 0);
        if (most < UINT32_MAX)
            count = emit_value(planner, STEP_MIN, count, constant(most), 0);
        size = emit_value(planner, STEP_MULTIPLY, count, constant(type->inner->size), 0);
    }

    struct site array = site_load(planner, site, size, SIZE_MAX);
    array.may_be_short &= is_constant(size);
    if (array.size > 0 && planner->is_reachable)
        plan_elements(planner, type->inner, array, size, names);
}

struct choice {
    const struct type *type;
    struct site site;
    const struct names *names;
};

static void plan_chosen(struct planner *planner, const struct branch *branch, const void *context)
{
    const struct choice *choice = context;
    const struct type *type = branch ? branch->type : choice->type->inner;

    if (type)
        plan_type(planner, type, choice->site, choice->names);
}

static void plan_applied(struct planner *planner, const struct type *type, struct site site,
                         const struct names *names)
{
    struct operand parameters[MAX_PARAMETERS];

    for (size_t i = 0; i < type->count; i++) {
        parameters[i] = plan_expr(planner, type->arguments[i], names);
        parameters[i].is_unsigned = false;
    }
    plan_type(planner, type->inner, site,
              &(struct names){.record.phase = site.phase, .parameters = parameters});
}

static void plan_requirement(struct planner *planner, const struct expr *condition,
                             const struct names *names)
{
    uint32_t holds = label_new(planner), unmet = label_new(planner);

    jump_if_unequal(planner, plan_expr_or_jump(planner, condition, names, unmet), constant(0),
                    holds);
    label_place(planner, unmet);
    emit_bare(planner, STEP_GIVE_UP);
    label_place(planner, holds);
}

static void plan_extern(struct planner *planner, const struct type *type, struct site site,
                        const struct names *names)
{
    struct names own = {.record.phase = site.phase, .parameters = names->parameters};

    if (!type->reads) {
        emit_bare(planner, STEP_GIVE_UP);
        return;
    }
    own.record = site_load_all(planner, site, type->size);
    own.self = type;

    /* At exit, a condition on the entry is known to hold. */
    if (type->reads->condition && site.phase == planner->phase)
        plan_requirement(planner, type->reads->condition, &own);
    plan_type(planner, type->reads->type, own.record, &own);
}

/* The decoder pads a field that a sized struct cuts short, but reads on for anything else. */
static struct site unpadded(struct site site)
{
    return site.may_be_short ? site_at(site.address, site.phase) : site;
}

void plan_member(struct planner *planner, const struct member *member, const struct names *names)
{
    if (member->traits & MEMBER_HIDDEN)
        return;

    REGION(planner);
    struct site stored = site_offset(names->record, member->offset), site = stored;

    if (member->condition)
        skip_unless(planner, plan_expr(planner, member->condition, names));
    if (member->value)
        site = site_of_number(planner, plan_expr(planner, member->value, names), stored.phase);
    else if (member->type->traits & TYPE_VARIABLE)
        site = unpadded(stored);
    plan_type(planner, member->type, site, names);
    if (member->comment)
        plan_type(planner, member->comment, member->comment->size ? unpadded(stored) : stored,
                  names);
}

static void plan_field(struct planner *planner, const struct type *type, const struct member *field,
                       const struct names *names)
{
    REGION(planner);
    struct site record = names->record;

    if (type->expr && record.may_be_short && !field->value &&
        !(type->traits & TYPE_ZERO_EXTENDED)) {
        struct operand needed = plus(record.bytes, field->offset + MIN(field->type->size, 1));
        skip_if(planner, emit_value(planner, STEP_LESS, in_register(record.end), needed, 0));
    }
    plan_member(planner, field, names);
}

static struct site load_record(struct planner *planner, const struct type *type, struct site site,
                               struct operand size)
{
    size_t limit = type->traits & TYPE_EXCESS ? MAX(type->size, MIN_PAGE_SIZE) : type->size;

    /* Only a size in a register makes a copy that may be short. */
    if (is_constant(size) && size.number < type->size)
        size = emit_value(planner, STEP_SET, constant(0), size, 0);
    site = site_load(planner, site, size, limit);
    site.size = MIN(site.size, type->size);
    return site;
}

static void plan_filled_fields(struct planner *planner, const struct type *type,
                               struct operand size, struct names names)
{
    REGION(planner);
    bool is_loaded = false;

    for (size_t i = 0; i < type->count; i++) {
        const struct member *field = &type->members[i];

        if (!(field->traits & (MEMBER_EXIT | MEMBER_UPDATED)))
            continue;
        if (!is_loaded) {
            skip_if(planner, plan_failure(planner));
            names.record =
                load_record(planner, type, site_at(names.record.address, PHASE_EXIT),
                            type->traits & TYPE_ZERO_EXTENDED ? constant(type->size) : size);
            is_loaded = true;
        }
        plan_field(planner, type, field, &names);
    }
}

static void plan_record(struct planner *planner, const struct type *type, struct site site,
                        const struct names *outer)
{
    struct names names = {.record.phase = site.phase, .parameters = outer->parameters};
    struct operand size =
        type->expr ? plan_expr(planner, type->expr, &names) : constant(type->size);

    names.record = load_record(planner, type, site, size);
    names.self = type->kind == TYPE_STRUCT ? NULL : type;
    for (size_t i = 0; i < type->count; i++)
        if (!(type->members[i].traits & MEMBER_EXIT))
            plan_field(planner, type, &type->members[i], &names);
    if (planner->phase == PHASE_EXIT && has_address(site))
        plan_filled_fields(planner, type, size, names);
}

void plan_type(struct planner *planner, const struct type *type, struct site site,
               const struct names *names)
{
    if (!planner->is_reachable || planner->is_too_big)
        return;

    REGION(planner);
    switch (type->kind) {
    case TYPE_NONE:
        break;
    case TYPE_BYTES:
        plan_bytes(planner, type, site, names);
        break;
    case TYPE_ARRAY:
        plan_array(planner, type, site, names);
        break;
    case TYPE_SWITCH:
        plan_branches(planner, plan_expr(planner, type->expr, names), type->branches, type->count,
                      plan_chosen, &(struct choice){type, site, names});
        break;
    case TYPE_STRUCT:
    case TYPE_PARTS:
    case TYPE_NOTATION:
        plan_record(planner, type, site, names);
        break;
    case TYPE_APPLY:
        plan_applied(planner, type, site, names);
        break;
    case TYPE_EXTERN:
        plan_extern(planner, type, site, names);
        break;
    case TYPE_POINTER:
        plan_pointer(planner, type, site_load_all(planner, site, type->size), names);
        break;
    default:
        site_capture(planner, site, constant(type->size), type->size, false);
    }
}
