/* Puts steps together: registers, labels, jumps and switches. */
#include "base/map.h"
#include "desc/lookup.h"
#include "fast/plan/planner.h"

enum { MAX_STEPS = 1 << 16 };

uint32_t label_new(struct planner *planner)
{
    vector_push(&planner->labels, (struct label){0});
    return (uint32_t)planner->labels.count - 1;
}

static bool is_jump(const struct step *step)
{
    return step->op == STEP_JUMP_IF_EQUAL || step->op == STEP_JUMP_IF_UNEQUAL;
}

static bool has_effect(enum step_op op)
{
    return op == STEP_GIVE_UP || op == STEP_COPY || op == STEP_COPY_STRING ||
           op == STEP_COPY_FORMATTED || op == STEP_COPY_FLOATS || op == STEP_COPY_ERRNO;
}

void label_place(struct planner *planner, uint32_t label)
{
    planner->labels.items[label].position = (uint32_t)planner->steps.count;
    planner->is_reachable |= planner->labels.items[label].is_used;
}

struct region region_begin(struct planner *planner)
{
    struct region region = {planner,          planner->steps.count,
                            planner->effects, planner->next_register,
                            planner->skip,    planner->is_reachable};

    planner->skip = label_new(planner);
    return region;
}

void region_end(struct region *region)
{
    struct planner *planner = region->planner;

    if (planner->effects == region->effects) {
        planner->steps.count = region->steps;
        planner->labels.count = planner->skip;
        planner->is_reachable = region->was_reachable;
    } else {
        label_place(planner, planner->skip);
    }
    planner->skip = region->outer_skip;
    planner->next_register = region->next_register;
}

uint8_t registers_new(struct planner *planner, unsigned count)
{
    if (planner->next_register + count > REGISTER_COUNT) {
        emit_bare(planner, STEP_GIVE_UP);
        return REGISTER_FIRST_FREE;
    }
    planner->next_register += count;
    return (uint8_t)(planner->next_register - count);
}

uint8_t register_of(struct planner *planner, struct operand operand)
{
    if (operand.number == 0 && !operand.is_open)
        return operand.base;
    if (is_constant(operand) && operand.number == UINT64_MAX)
        return REGISTER_ALL_ONES;
    return emit_value(planner, STEP_SET, constant(0), operand, 0).base;
}

void emit(struct planner *planner, enum step_op op, uint8_t to, struct operand a, struct operand b,
          uint32_t size)
{
    if (a.is_open || b.is_open) {
        emit_bare(planner, STEP_GIVE_UP);
        return;
    }

    struct step step = {op, to, register_of(planner, a), b.base, {size}, b.number};
    planner->is_too_big |= planner->steps.count >= MAX_STEPS;
    if (!planner->is_reachable || planner->is_too_big)
        return;
    vector_push(&planner->steps, step);
    planner->effects += has_effect(op);
    planner->is_reachable = op != STEP_GIVE_UP;
    if (is_jump(&step) || op == STEP_CASE)
        planner->labels.items[step.target].is_used = true;
}

void emit_bare(struct planner *planner, enum step_op op)
{
    emit(planner, op, 0, constant(0), constant(0), 0);
}

void emit_set(struct planner *planner, uint8_t to, struct operand value)
{
    emit(planner, STEP_SET, to, constant(0), value, 0);
}

struct operand emit_value(struct planner *planner, enum step_op op, struct operand a,
                          struct operand b, uint32_t size)
{
    uint8_t to = registers_new(planner, 1);

    emit(planner, op, to, a, b, size);
    return in_register(to);
}

void jump(struct planner *planner, uint32_t label)
{
    emit(planner, STEP_JUMP_IF_EQUAL, 0, constant(0), constant(0), label);
    planner->is_reachable = false;
}

static void jump_if(struct planner *planner, enum step_op op, struct operand a, struct operand b,
                    uint32_t label)
{
    if (a.is_open || b.is_open)
        return;
    if (!is_constant(a) || !is_constant(b))
        emit(planner, op, 0, a, b, label);
    else if ((a.number == b.number) == (op == STEP_JUMP_IF_EQUAL))
        jump(planner, label);
}

void jump_if_equal(struct planner *planner, struct operand a, struct operand b, uint32_t label)
{
    jump_if(planner, STEP_JUMP_IF_EQUAL, a, b, label);
}

void jump_if_unequal(struct planner *planner, struct operand a, struct operand b, uint32_t label)
{
    jump_if(planner, STEP_JUMP_IF_UNEQUAL, a, b, label);
}

void skip_if(struct planner *planner, struct operand condition)
{
    jump_if_unequal(planner, condition, constant(0), planner->skip);
}

void skip_unless(struct planner *planner, struct operand condition)
{
    jump_if_equal(planner, condition, constant(0), planner->skip);
}

/* Branches that share a type or a signature share their steps. */
static void plan_switch(struct planner *planner, struct operand selector,
                        const struct branch *branches, size_t count, branch_planner *plan_branch,
                        const void *context)
{
    struct map firsts = {0};
    auto_free uint32_t *labels = xcalloc(count, sizeof *labels);

    emit(planner, STEP_SWITCH, 0, selector, constant(0), (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        uintptr_t key = (uintptr_t)branches[i].type | (uintptr_t)branches[i].signature;
        const uint32_t *first = map_get(&firsts, key);

        labels[i] = first ? *first : label_new(planner);
        if (!first)
            map_put(&firsts, key, &labels[i]);
        emit(planner, STEP_CASE, 0, constant(0), constant(branches[i].value), labels[i]);
    }
    map_free(&firsts);

    plan_branch(planner, NULL, context);
    for (size_t i = 0, unplanned = 0; i < count; i++) {
        if (labels[i] < unplanned)
            continue;
        unplanned = labels[i] + 1;
        jump(planner, planner->skip);
        label_place(planner, labels[i]);
        plan_branch(planner, &branches[i], context);
    }
}

void plan_branches(struct planner *planner, struct operand selector, const struct branch *branches,
                   size_t count, branch_planner *plan_branch, const void *context)
{
    if (selector.is_open) {
        plan_branch(planner, NULL, context);
        for (size_t i = 0; i < count; i++)
            plan_branch(planner, &branches[i], context);
    } else if (is_constant(selector) || count == 0) {
        plan_branch(planner, branch_find(branches, count, selector.number), context);
    } else {
        plan_switch(planner, selector, branches, count, plan_branch, context);
    }
}

/* Whether a step leaves the plan when a register is zero, or when it is not. */
static bool ends_on(const struct step *step, enum step_op op, uint8_t tested, size_t end)
{
    return step->op == op && step->a == tested && step->b == REGISTER_ZERO && step->number == 0 &&
           step->target == end;
}

static void add_summary(struct buffer *out, const struct step *steps, size_t end)
{
    if (end != 2 && end != 3)
        return;

    struct step copy = steps[end - 1];
    if (copy.op != STEP_COPY || copy.b >= CAPTURE_ARGUMENTS || copy.number != 0 ||
        (copy.a >= CAPTURE_ARGUMENTS && copy.a != REGISTER_RESULT && copy.a != REGISTER_ALL_ONES) ||
        !ends_on(&steps[end - 2], STEP_JUMP_IF_EQUAL, copy.b, end) ||
        (end == 3 && !ends_on(steps, STEP_JUMP_IF_UNEQUAL, REGISTER_ERROR, end)))
        return;
    copy.op = STEP_ONLY_COPY;
    copy.to = end == 3 ? REGISTER_ERROR : REGISTER_ZERO;
    buffer_add_bytes(out, &copy, sizeof copy);
}

bool planner_finish(struct planner *planner, struct buffer *steps)
{
    bool can_succeed = planner->is_reachable && !planner->is_too_big;

    if (can_succeed && planner->steps.count > 0) {
        vector_push(&planner->steps, (struct step){.op = STEP_END});
        vector_each(step, &planner->steps)
            if (is_jump(step) || step->op == STEP_CASE)
                step->target = planner->labels.items[step->target].position;
        add_summary(steps, planner->steps.items, planner->steps.count - 1);
        buffer_add_bytes(steps, planner->steps.items, planner->steps.count * sizeof(struct step));
    }
    vector_free(&planner->steps);
    vector_free(&planner->labels);
    return can_succeed;
}
