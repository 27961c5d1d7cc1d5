/* What the planner's parts share. It walks a description as src/decode does, once for each phase,
 * but with numbers that are known only when the plan runs. */
#ifndef FAST_PLAN_PLANNER_H
#define FAST_PLAN_PLANNER_H

#include "base/vector.h"
#include "fast/agent/steps.h"
#include "fast/plan/plan.h"

/* A number: a register plus a constant. */
struct operand {
    uint64_t number;
    uint8_t base;
    bool is_unsigned; /* so it may be more than int64_t holds */
    bool is_open;     /* it depends on a decoder's options, so it may be anything */
};

enum site_kind {
    IN_MEMORY,
    IN_PAST, /* in memory as it was at a function's entry, which its exit cannot recall */
    IN_REGISTER,
    IN_ARGUMENTS,
};

/* Where a value is, and which of its bytes are at hand. */
struct site {
    enum phase phase;
    enum site_kind kind;
    struct operand address; /* in memory */
    struct operand bytes;   /* the address of their copy; or else their first register and offset */
    size_t size;            /* at hand */
    uint8_t end;            /* the register with the end of the copy */
    bool may_be_short; /* the copy may end before `size` bytes, as that of a sized struct does */
};

/* What the names in an expression refer to. */
struct names {
    struct site record; /* its phase is that at which expressions read memory */
    const struct operand *parameters;
    const struct type *self;
};

struct label {
    uint32_t position;
    bool is_used;
};

struct planner {
    const struct call_desc *desc;
    const struct plan_limits *limits;
    bool is_function;
    enum phase phase;

    VECTOR(struct step) steps; /* whose targets are still labels */
    VECTOR(struct label) labels;
    size_t effects; /* how many of the steps matter for their own sake */
    unsigned next_register;
    uint32_t skip; /* the label at the end of the innermost region */
    bool is_reachable;
    bool is_in_fails; /* where `failed` is still false */
    bool is_too_big;
};

/* One more than is shown tells the decoder whether there is more. */
static inline uint32_t one_more(size_t limit)
{
    return (uint32_t)MIN(limit, UINT32_MAX - 1) + 1;
}

/* code.c */

static inline struct operand constant(uint64_t number)
{
    return (struct operand){.base = REGISTER_ZERO, .number = number};
}

static inline struct operand in_register(unsigned base)
{
    return (struct operand){.base = (uint8_t)base};
}

static inline bool is_constant(struct operand operand)
{
    return operand.base == REGISTER_ZERO && !operand.is_open;
}

static inline struct operand plus(struct operand operand, uint64_t number)
{
    operand.number += number;
    return operand;
}

/* A stretch of steps that is dropped if it has no effect. Its registers are free after it. */
struct region {
    struct planner *planner;
    size_t steps, effects;
    unsigned next_register;
    uint32_t outer_skip;
    bool was_reachable;
};

struct region region_begin(struct planner *planner);
void region_end(struct region *region);

/* Makes a region of the rest of the block. */
#define REGION(planner) \
    __attribute__((cleanup(region_end), unused)) struct region region = region_begin(planner)

uint32_t label_new(struct planner *planner);
void label_place(struct planner *planner, uint32_t label);

/* The first of count new registers. */
uint8_t registers_new(struct planner *planner, unsigned count);

/* The register that holds an operand, which may take a step. */
uint8_t register_of(struct planner *planner, struct operand operand);

void emit(struct planner *planner, enum step_op op, uint8_t to, struct operand a, struct operand b,
          uint32_t size);
void emit_bare(struct planner *planner, enum step_op op);
void emit_set(struct planner *planner, uint8_t to, struct operand value);
struct operand emit_value(struct planner *planner, enum step_op op, struct operand a,
                          struct operand b, uint32_t size);

/* Neither jumps on an open operand. */
void jump_if_equal(struct planner *planner, struct operand a, struct operand b, uint32_t label);
void jump_if_unequal(struct planner *planner, struct operand a, struct operand b, uint32_t label);
void jump(struct planner *planner, uint32_t label);

/* These leave the innermost region. */
void skip_if(struct planner *planner, struct operand condition);
void skip_unless(struct planner *planner, struct operand condition);

/* Plans the branch that a selector picks, or NULL for none, up to the end of the region. */
typedef void branch_planner(struct planner *planner, const struct branch *branch,
                            const void *context);
void plan_branches(struct planner *planner, struct operand selector, const struct branch *branches,
                   size_t count, branch_planner *plan_branch, const void *context);

/* Moves the steps out, ready to run. False if they always give up. */
bool planner_finish(struct planner *planner, struct buffer *steps);

/* site.c */

static inline struct site site_at(struct operand address, enum phase phase)
{
    return (struct site){.phase = phase, .address = address};
}

static inline bool has_address(struct site site)
{
    return site.kind == IN_MEMORY || site.kind == IN_PAST;
}

struct site site_of_arguments(void);
struct site site_of_number(struct planner *planner, struct operand number, enum phase phase);
struct site site_offset(struct site site, size_t offset);

/* Where the arguments of a function go on after those in registers. */
struct site site_of_stack_arguments(void);

/* Has `size` bytes at hand, but at most `limit`. */
struct site site_load(struct planner *planner, struct site site, struct operand size, size_t limit);
struct site site_load_all(struct planner *planner, struct site site, size_t size);

/* Captures such bytes for the decoder alone. A string ends at its NUL. */
void site_capture(struct planner *planner, struct site site, struct operand size, size_t limit,
                  bool is_string);

/* Bytes past those at hand count as zero. */
struct operand site_integer(struct planner *planner, struct site site, size_t size,
                            uint32_t traits);
struct operand plan_cast(struct planner *planner, struct operand value, size_t size,
                         uint32_t traits);

/* expr.c. Where the decoder would find no value, the steps leave the innermost region. */

struct operand plan_expr(struct planner *planner, const struct expr *expr,
                         const struct names *names);
struct operand plan_expr_or_jump(struct planner *planner, const struct expr *expr,
                                 const struct names *names, uint32_t no_value);

/* Not zero if the call failed. */
struct operand plan_failure(struct planner *planner);

/* type.c */

void plan_type(struct planner *planner, const struct type *type, struct site site,
               const struct names *names);
void plan_member(struct planner *planner, const struct member *member, const struct names *names);

#endif
