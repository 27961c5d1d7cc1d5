#include "cases.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

enum { PATIENCE = 24 };

/* EINTR and the restart codes are left out, since they make a tracer or the kernel act. */
static void fill_result(struct generator *generator, const struct test_case *test,
                        const struct frame *frame)
{
    static const int errors[] = {EPERM, E2BIG, EBADF, EAGAIN, EFAULT, EINVAL, ERANGE, EOVERFLOW};
    const struct type *type = NULL;
    struct spot spot = {&generator->result, 0};
    size_t word = generator->abi->word_size;

    for (size_t i = 0; i <= test->depth; i++)
        type = test->signatures[i]->note ?: test->signatures[i]->result ?: type;
    if (!generator->covering && chance(generator, 25)) {
        spot_store(spot, word, 0, -errors[random_below(generator, COUNT_OF(errors))], UINT64_MAX);
        spot_pin(spot, word, 0, UINT64_MAX);
    } else if (type && type->role != ROLE_NONE) {
        spot_store(spot, word, 0, choose_integer(generator, type), INT32_MAX);
    } else if (type && (type->kind != TYPE_INTEGER || chance(generator, 60))) {
        fill(generator, frame, type, spot);
    }
}

/* The kernel ignores the rest of a register, and the registers that a call does not use. */
static void dirty_registers(struct generator *generator, const struct test_case *test)
{
    struct spot registers = {&generator->registers, 0};
    size_t word = generator->abi->word_size;

    for (size_t at = 0; at < 6 * word; at += sizeof(uint32_t))
        if (odd(generator) || (at >= test->signatures[test->depth]->size && generator->oddness))
            spot_store(spot_offset(registers, at), sizeof(uint32_t), 0, random_bits(generator),
                       UINT64_MAX);
}

/* False if the call has strayed into another case. */
static bool make_call(struct generator *generator, const struct test_case *test)
{
    struct frame frame = {.record = {&generator->registers, 0}};

    object_clear(&generator->registers);
    object_clear(&generator->result);
    generator->slot_count = 0;
    generator->covered_more = false;

    for (size_t i = 0; i < test->depth; i++)
        if (test->branches[i])
            steer(generator, &frame, test->signatures[i]->selector, test->branches[i]->value);
    dirty_registers(generator, test);
    fill_result(generator, test, &frame);
    for (enum pass pass = PASS_NUMBERS; pass <= PASS_DEPENDENTS; pass++)
        for (size_t i = 0; i <= test->depth; i++)
            fill_members(generator, &frame, test->signatures[i]->arguments,
                         test->signatures[i]->argument_count, pass);

    for (size_t i = 0; i < test->depth; i++) {
        const struct signature *signature = test->signatures[i];
        uint64_t selector = (uint64_t)expr_value(generator, &frame, signature->selector);
        if (branch_find(signature->branches, signature->branch_count, selector) !=
            test->branches[i])
            return false;
    }
    return true;
}

/* The same choices lead to the same types, so a seed is kept for as long as it finds new values. */
static void cover_case(struct job *job, const struct test_case *test, uint64_t seed)
{
    struct generator *generator = &job->generator;

    generator->covering = true;
    generator->oddness = 0;
    for (size_t idle = 0; idle < PATIENCE + 4 * generator->new_branches;) {
        generator->random = seed;
        bool made = make_call(generator, test);
        if (made && generator->covered_more)
            job->take(job, test);
        if (!generator->covered_more) {
            seed = random_bits(generator);
            idle++;
        }
    }
    generator->covering = false;
}

static bool is_selected(const struct job *job, const struct test_case *test)
{
    for (char **glob = job->globs; *glob; glob++)
        if (fnmatch(*glob, test->name, FNM_EXTMATCH) == 0 ||
            fnmatch(*glob, test->desc->name, FNM_EXTMATCH) == 0)
            return true;
    return !*job->globs;
}

static void run_case(struct job *job, const struct test_case *test)
{
    static const unsigned oddness[] = {5, 15, 0, 30, 10, 60};
    struct generator *generator = &job->generator;

    if (!is_selected(job, test))
        return;
    uint64_t seed = job->seed;
    for (const char *c = test->name; *c; c++)
        seed = seed * 131 + (uint8_t)*c;

    generator->new_branches = 0;
    if (job->covers)
        cover_case(job, test, ~seed);

    /* A case that branches inside is as good as several. */
    size_t calls = job->rounds * (1 + generator->new_branches / 3);
    generator->random = seed;
    for (size_t made = 0, tries = 0; made < calls && tries < PATIENCE * calls; tries++) {
        generator->oddness = oddness[random_below(generator, COUNT_OF(oddness))];
        if (make_call(generator, test)) {
            job->take(job, test);
            made++;
        }
    }
}

/* A name for the value, from an enum within the type. */
static const char *name_in(const struct abi *abi, const struct type *type, uint64_t value)
{
    const char *name = NULL;

    if (type->kind == TYPE_ENUM)
        return enum_name(type, value);
    if (type->kind == TYPE_EXTERN && strcmp(type->label, "ioctl_request") == 0)
        return enum_name(DESCRIBED(abi, ioctl_name), value);
    if ((type->kind == TYPE_APPLY || type->kind == TYPE_EXTERN) && type->inner)
        return name_in(abi, type->inner, value);
    for (size_t i = 0; !name && i < type->count; i++) {
        if (type->kind == TYPE_PARTS)
            name = name_in(abi, type->members[i].type, value);
        if (type->kind == TYPE_FLAGS && type->constants[i].value == value)
            name = type->constants[i].name;
    }
    return name;
}

static char *name_of_case(const struct abi *abi, const struct test_case *parent,
                          const struct branch *branch)
{
    const struct signature *signature = parent->signatures[parent->depth];
    const struct expr *field = signature->selector;
    const char *name = branch ? NULL : "default";

    while (field->a)
        field = field->a;
    for (size_t i = 0; !name && i < signature->argument_count; i++)
        if (signature->arguments[i].offset == field->number)
            name = name_in(abi, signature->arguments[i].type, branch->value);
    return name ? xasprintf("%s:%s", parent->name, name)
                : xasprintf("%s:%#" PRIx64, parent->name, branch->value);
}

void run_cases(struct job *job, const struct test_case *test)
{
    const struct signature *signature = test->signatures[test->depth];
    static const struct signature nothing_more;

    if (!signature->selector || test->depth == MAX_NESTING) {
        run_case(job, test);
        return;
    }
    for (size_t i = 0; i <= signature->branch_count; i++) {
        const struct branch *branch = i < signature->branch_count ? &signature->branches[i] : NULL;
        auto_free char *name = name_of_case(job->generator.abi, test, branch);
        struct test_case inner = *test;

        inner.name = name;
        inner.branches[inner.depth++] = branch;
        inner.signatures[inner.depth] =
            branch ? branch->signature : (signature->otherwise ?: &nothing_more);
        run_cases(job, &inner);
    }
}
