/* Tries every description with the calls that the differential test makes up.
 * For a long run, set PLAN_SEED and PLAN_ROUNDS. */
#include "../../differential/cases.h"
#include "trial.h"

#include <sys/mman.h>

enum { STACK_WORDS = 256 };

static const struct plan_limits settings[] = {
    {.string_limit = 32},   {.string_limit = 0},
    {.string_limit = 3},    {.string_limit = 2, .array_limit = 5},
    {.string_limit = 5000}, {.string_limit = 32, .verbose = true},
};

struct survey {
    bool is_function;
    struct plan plans[COUNT_OF(settings)];
    bool is_planned[COUNT_OF(settings)];
    size_t tried, captured; /* calls */
    size_t descriptions, always_stopping;
};

static uint8_t *slots;

static size_t room_of(const struct object *object)
{
    return SLOT_ROOM - (object->address - SLOTS_ADDRESS) % SLOT_STRIDE;
}

static void place_objects(const struct generator *generator, bool at_exit, bool erases)
{
    for (size_t i = 0; i < generator->slot_count; i++) {
        const struct object *object = &generator->slots[i];
        if (!object->address || (!erases && object->at_exit != at_exit))
            continue;

        uint8_t *memory = slots + (object->address - SLOTS_ADDRESS);
        size_t size = MIN(object->size, room_of(object));
        if (erases)
            memset(memory, 0, size);
        else
            memcpy(memory, object->bytes, size);
    }
}

/* Besides what is described to change, any object may, so that a read of the wrong phase shows. */
static uint64_t perform(const struct trial *trial)
{
    struct generator *generator = trial->context;
    unsigned percent = chance(generator, 50) ? 50 : 0;

    place_objects(generator, true, false);
    for (size_t i = 0; i < generator->slot_count; i++) {
        const struct object *object = &generator->slots[i];
        size_t size = object->address ? MIN(object->size, room_of(object)) : 0;
        if (size > 0 && chance(generator, percent))
            slots[object->address - SLOTS_ADDRESS + (random_below(generator, size) & ~3U)] ^= 5;
    }
    return spot_load((struct spot){&generator->result, 0}, sizeof(uint64_t), 0);
}

/* A plan must also serve a decoder that asks for less. */
static struct decode_options options_within(struct generator *generator, struct plan_limits limits)
{
    struct decode_options options = {limits.string_limit, limits.array_limit};

    options.string_limit /= chance(generator, 10) ? 2 : 1;
    options.verbose = limits.verbose && chance(generator, 85);
    options.all_fields = chance(generator, 70);
    options.shallow = chance(generator, 5);
    options.constants = (enum constant_style)random_below(generator, CONSTANTS_BOTH + 1);
    return options;
}

/* A wild pointer could otherwise reach memory that changes, or that a sanitizer keeps for itself.
 */
static bool is_mapped(const struct trial *trial, remote_addr address)
{
    return address - SLOTS_ADDRESS < (size_t)SLOT_COUNT * SLOT_STRIDE ||
           address - trial->stack_pointer < STACK_WORDS * sizeof(uint64_t);
}

static void try_call(struct job *job, const struct test_case *test)
{
    struct generator *generator = &job->generator;
    struct survey *survey = job->context;
    uint64_t stack[STACK_WORDS] = {0};
    size_t setting = random_below(generator, COUNT_OF(settings));
    struct trial trial = {test->name,
                          test->desc,
                          survey->is_function,
                          &survey->plans[setting],
                          options_within(generator, settings[setting]),
                          .stack_pointer = (uintptr_t)stack,
                          .perform = perform,
                          .is_mapped = is_mapped,
                          .context = generator};

    if (!survey->is_planned[setting])
        return;
    memcpy(trial.arguments, generator->registers.bytes, sizeof trial.arguments);
    memcpy(stack + 1, generator->registers.bytes + sizeof trial.arguments,
           sizeof stack - sizeof *stack);
    place_objects(generator, false, false);
    survey->tried++;
    survey->captured += trial_run(&trial);
    place_objects(generator, false, true);
}

static uint64_t setting_or(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);

    return text ? strtoull(text, NULL, 0) : otherwise;
}

static void try_description(struct survey *survey, const struct call_desc *desc)
{
    static struct job job;
    size_t captured = survey->captured;

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        survey->is_planned[i] =
            plan_make(&survey->plans[i], desc, survey->is_function, &settings[i]);
    job.generator.abi = abis;
    job.covers = !survey->is_function;
    job.seed = setting_or("PLAN_SEED", 1);
    job.rounds = setting_or("PLAN_ROUNDS", 20);
    job.globs = (char *[]){NULL};
    job.take = try_call;
    job.context = survey;
    run_cases(&job, &(struct test_case){desc, .name = desc->name, .signatures = {desc->signature}});
    map_free(&job.generator.cursors);

    survey->descriptions++;
    survey->always_stopping += survey->captured == captured;
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        plan_free(&survey->plans[i]);
}

/* Plans that gave up on everything would never differ. Many of the calls are wrong on purpose. */
static void assert_mostly_captured(const struct survey *survey)
{
    assert_true(survey->captured > survey->tried * 3 / 4);
    assert_true(survey->always_stopping < survey->descriptions / 20);
}

TEST(every_syscall_decodes_from_its_capture_as_it_does_live)
{
    struct survey survey = {0};

    for (size_t i = 0; i < abis->syscall_count; i++)
        try_description(&survey, abis->syscalls[i]);
    assert_mostly_captured(&survey);
}

TEST(every_function_decodes_from_its_capture_as_it_does_live)
{
    struct survey survey = {.is_function = true};

    for (size_t i = 0; i < abis->library_count; i++)
        for (size_t j = 0; j < abis->libraries[i].function_count; j++)
            try_description(&survey, abis->libraries[i].functions[j]);
    assert_mostly_captured(&survey);
}

static int map_slots(void **state)
{
    (void)state;
    slots = mmap((void *)SLOTS_ADDRESS, (size_t)SLOT_COUNT * SLOT_STRIDE, PROT_NONE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    for (size_t i = 0; i < SLOT_COUNT; i++)
        if (slots == MAP_FAILED ||
            mprotect(slots + i * SLOT_STRIDE, SLOT_ROOM, PROT_READ | PROT_WRITE) != 0)
            return -1;
    return 0;
}

int run_generated_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_syscall_decodes_from_its_capture_as_it_does_live),
        cmocka_unit_test(every_function_decodes_from_its_capture_as_it_does_live),
    };

    return cmocka_run_group_tests(tests, map_slots, NULL);
}
