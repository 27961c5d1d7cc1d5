/* Plans a whole call, as decode/call.c decodes it. */
#include "fast/plan/planner.h"

/* A signature, with what it takes over from the multiplexers that lead to it. */
struct course {
    const struct signature *signature;
    const struct type *result, *note;
};

static void plan_errno(struct planner *planner)
{
    REGION(planner);

    skip_unless(planner, plan_failure(planner));
    emit_bare(planner, STEP_COPY_ERRNO);
}

static void plan_result(struct planner *planner, const struct course *course)
{
    REGION(planner);
    struct names names = {.record = site_of_arguments()};
    struct site result = site_of_number(planner, in_register(REGISTER_RESULT), PHASE_EXIT);

    names.record.phase = PHASE_EXIT;
    if (!planner->is_function)
        skip_if(planner, in_register(REGISTER_ERROR));
    if (course->result && course->result->kind == TYPE_FLOAT)
        emit_bare(planner, STEP_COPY_FLOATS);
    else if (course->result)
        plan_type(planner, course->result, result, &names);
    if (course->note)
        plan_type(planner, course->note, result, &names);
}

static void plan_formatted(struct planner *planner, const struct signature *named,
                           const struct member *format)
{
    REGION(planner);
    struct operand address = site_integer(planner, site_offset(site_of_arguments(), format->offset),
                                          format->type->size, 0);
    uint64_t counts = named->size / sizeof(uint64_t) + (uint64_t)named->float_count * NAMED_FLOAT;

    skip_unless(planner, address);
    emit(planner, STEP_COPY_FORMATTED, 0, address, constant(counts),
         one_more(planner->limits->string_limit));
}

/* Those that are not in the integer registers. */
static void plan_other_arguments(struct planner *planner, const struct signature *signature)
{
    REGION(planner);
    const size_t in_registers = CAPTURE_ARGUMENTS * sizeof(uint64_t);

    if (signature->float_count > 0)
        emit_bare(planner, STEP_COPY_FLOATS);
    if (signature->size > in_registers)
        site_load_all(planner, site_of_stack_arguments(), signature->size - in_registers);
    for (size_t i = 0; signature->variadic && i < signature->argument_count; i++)
        if (signature->arguments[i].type->traits & TYPE_FORMAT)
            plan_formatted(planner, signature, &signature->arguments[i]);
}

static void plan_course(struct planner *planner, struct course course);

static void plan_case(struct planner *planner, const struct branch *branch, const void *context)
{
    struct course course = *(const struct course *)context;

    course.signature = branch ? branch->signature : course.signature->otherwise;
    plan_course(planner, course);
}

/* A selector that has no value picks the default case. */
static void plan_cases(struct planner *planner, const struct course *course,
                       const struct names *names)
{
    const struct signature *signature = course->signature;
    uint32_t unselected = label_new(planner);
    struct operand selector = plan_expr_or_jump(planner, signature->selector, names, unselected);

    plan_branches(planner, selector, signature->branches, signature->branch_count, plan_case,
                  course);
    if (!planner->labels.items[unselected].is_used)
        return;
    jump(planner, planner->skip);
    label_place(planner, unselected);
    plan_case(planner, NULL, course);
}

static void plan_course(struct planner *planner, struct course course)
{
    REGION(planner);
    const struct signature *signature = course.signature;
    const struct names names = {.record = site_of_arguments()};

    if (!signature) {
        if (planner->phase == PHASE_EXIT)
            plan_result(planner, &course);
        return;
    }
    if (planner->phase == PHASE_ENTRY)
        plan_other_arguments(planner, signature);
    for (size_t i = 0; i < signature->argument_count; i++)
        if (!(signature->arguments[i].traits & MEMBER_FLOAT_REGISTER))
            plan_member(planner, &signature->arguments[i], &names);
    course.result = signature->result ?: course.result;
    course.note = signature->note ?: course.note;
    if (signature->selector)
        plan_cases(planner, &course, &names);
    else
        plan_case(planner, NULL, &course);
}

bool plan_make(struct plan *plan, const struct call_desc *desc, bool is_function,
               const struct plan_limits *limits)
{
    *plan = (struct plan){0};
    for (enum phase phase = PHASE_ENTRY; phase <= PHASE_EXIT; phase++) {
        struct planner planner = {.desc = desc,
                                  .limits = limits,
                                  .is_function = is_function,
                                  .phase = phase,
                                  .next_register = REGISTER_FIRST_FREE,
                                  .is_reachable = true};

        if (phase == PHASE_EXIT && is_function && (desc->classes & CLASS_SETS_ERRNO))
            plan_errno(&planner);
        plan_course(&planner, (struct course){desc->signature});
        if (!planner_finish(&planner, &plan->steps[phase])) {
            plan_free(plan);
            return false;
        }
    }
    return true;
}

void plan_free(struct plan *plan)
{
    buffer_free(&plan->steps[PHASE_ENTRY]);
    buffer_free(&plan->steps[PHASE_EXIT]);
}
