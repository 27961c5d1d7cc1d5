/* Where a plan must give up, and what a recording makes of anything that it is given. */
#include "desc/lookup.h"
#include "fast/agent/steps.h"
#include "fast/plan/recording.h"
#include "trial.h"

#include <sys/mman.h>

/* Two pages, and then one that faults. */
static char *pages, *edge;
static size_t page_size;

static uint64_t return_zero(const struct trial *trial)
{
    (void)trial;
    return 0;
}

static bool is_captured(const struct call_desc *desc, bool is_function, uint64_t first,
                        const void *second, uint64_t third)
{
    return trial_plan_and_run((struct trial){.desc = desc,
                                             .is_function = is_function,
                                             .options.string_limit = 32,
                                             .arguments = {first, (uintptr_t)second, third},
                                             .stack_pointer = (uintptr_t)pages,
                                             .perform = return_zero});
}

static bool captures(const char *name, uint64_t first, const void *second, uint64_t third)
{
    return is_captured(abi_syscall_by_name(abis, name), false, first, second, third);
}

TEST(a_string_is_read_up_to_the_edge_of_memory_and_no_further)
{
    memset(pages, 'x', 2 * page_size);
    assert_false(captures("openat", 3, edge - 20, 0));
    edge[-1] = '\0';
    for (size_t length = 1; length < 40; length++) {
        assert_true(captures("openat", 3, edge - length, 0));
        assert_true(captures("openat", 3, edge - page_size - length, 0));
    }
}

TEST(a_buffer_is_read_one_byte_past_the_limit)
{
    assert_true(captures("write", 1, edge - 33, 1000));
    assert_false(captures("write", 1, edge - 32, 1000));
    assert_true(captures("write", 1, edge, 0));
    assert_true(captures("write", 1, NULL, 5));
}

TEST(one_case_gives_up_without_the_others)
{
    enum { SET_TERMINAL = 0x5402, GET_TERMINAL = 0x5401 };

    assert_false(captures("ioctl", 0, (void *)SET_TERMINAL, (uintptr_t)pages));
    assert_true(captures("ioctl", 0, (void *)GET_TERMINAL, (uintptr_t)pages));
    assert_false(captures("sendto", NETLINK_FD, pages, 16));
    assert_true(captures("sendto", NETLINK_FD + 1, pages, 16));
}

TEST(a_number_that_is_too_big_gives_up)
{
    assert_false(captures("recvfrom", 3, pages, UINT64_MAX));
    assert_false(captures("writev", 3, pages, UINT64_C(1) << 32));
}

TEST(a_failure_that_is_defined_by_itself_is_planned)
{
    struct call_desc desc = *abi_function(abis, "libc.so.6", "fopen");
    struct signature signature = *desc.signature;

    signature.fails = &(struct expr){EXPR_NOT, .a = &(struct expr){EXPR_FAILED}};
    desc.signature = &signature;
    assert_true(is_captured(&desc, true, 0, NULL, 0));
    assert_non_null(strstr(trial_text(), "errno 20"));
}

static size_t step_count(const char *name, enum phase phase)
{
    struct plan plan;

    assert_true(plan_make(&plan, abi_syscall_by_name(abis, name), false,
                          &(struct plan_limits){.string_limit = 32}));

    size_t count = plan.steps[phase].length / sizeof(struct step);
    plan_free(&plan);
    return count;
}

TEST(there_are_steps_only_where_memory_is_read)
{
    assert_int_equal(step_count("mmap", PHASE_ENTRY) + step_count("mmap", PHASE_EXIT), 0);
    assert_int_equal(step_count("read", PHASE_ENTRY) + step_count("write", PHASE_EXIT), 0);
    assert_in_range(step_count("write", PHASE_ENTRY), 1, 4);
    assert_in_range(step_count("read", PHASE_EXIT), 1, 5);
}

TEST(nothing_is_written_past_the_room)
{
    const uint64_t arguments[CAPTURE_ARGUMENTS] = {(uintptr_t) "a name of 18 bytes",
                                                   (uintptr_t) "user.x", (uintptr_t) "value", 5};
    const size_t needed = 3 * sizeof(struct piece) + 24 + 8 + 8;
    struct plan plan;

    assert_true(plan_make(&plan, abi_syscall_by_name(abis, "setxattr"), false,
                          &(struct plan_limits){.string_limit = 32}));
    for (size_t size = 0; size <= needed + 16; size += PIECE_ALIGNMENT) {
        struct capture capture = {arguments, .next = (uint8_t *)edge - size,
                                  .limit = (uint8_t *)edge, .may_fault = true};
        assert_int_equal(capture_run((const void *)plan.steps[PHASE_ENTRY].bytes, &capture),
                         size >= needed);
    }
    plan_free(&plan);
}

TEST(random_formats_are_captured_as_they_are_decoded)
{
    static const char letters[] = "%%%%%%sssdfcpmlLhz*.20- $y";
    const struct call_desc *desc = abi_function(abis, "libc.so.6", "printf");
    uint64_t seed = 1, *words = (uint64_t *)pages;
    size_t captured = 0, rounds = 3000;

    memset(edge - 50, 'x', 50);
    edge[-1] = '\0';
    for (size_t round = 0; round < rounds; round++) {
        char format[64] = {0};
        struct trial trial = {.desc = desc,
                              .is_function = true,
                              .options.string_limit = round % 60,
                              .stack_pointer = (uintptr_t)words,
                              .perform = return_zero};

        for (size_t i = 0; i < sizeof format; i++) {
            format[i] = i < sizeof format - 1 ? letters[next_random(&seed) % strlen(letters)] : 0;
            words[i] = (uintptr_t)(edge - 1 - next_random(&seed) % 50);
        }
        memcpy(trial.arguments, words + 50, sizeof trial.arguments);
        trial.arguments[0] = (uintptr_t)format;
        captured += trial_plan_and_run(trial);
    }
    assert_int_equal(captured, rounds);
}

TEST(a_recording_gives_the_longest_run_and_notes_a_miss)
{
    const uint64_t pieces[] = {0x100, 2, 0x0201, 0xff, 5, 0x0403020100};
    struct recording recording;
    uint8_t bytes[8];

    recording_init(&recording, NULL);
    recording.pieces = (const uint8_t *)pieces;
    recording.size = sizeof pieces;
    assert_int_equal(recording.source.read(&recording.source, PHASE_ENTRY, 0x100, bytes, 8), 4);
    assert_memory_equal(bytes, "\1\2\3\4", 4);
    assert_false(recording.has_missed);
    assert_int_equal(recording.source.read(&recording.source, PHASE_ENTRY, 0x104, bytes, 1),
                     NOT_CAPTURED);
    assert_true(recording.has_missed);
}

static uint64_t awkward_word(uint64_t *seed)
{
    uint64_t bits = next_random(seed), small = bits >> 8 & 0x3f;

    return bits % 4 == 0 ? bits : bits % 4 == 1 ? ~(small % 4) : small;
}

/* The pieces end where memory does, so to read past them would crash. */
TEST(a_recording_of_garbage_stays_within_it)
{
    static const enum fact facts[] = {FACT_FLOAT_ARGUMENTS, FACT_FLOAT_RESULT, FACT_ERRNO};
    uint64_t seed = 1, words[24];
    size_t hits = 0;

    for (size_t round = 0; round < 20000; round++) {
        auto_buffer struct buffer fact = {0};
        struct recording recording;
        size_t wanted = next_random(&seed) % 100;

        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = awkward_word(&seed);
        recording_init(&recording, NULL);
        recording.size = next_random(&seed) % sizeof words;
        recording.pieces = memcpy(edge - recording.size, words, recording.size);

        ssize_t count = recording.source.read(&recording.source, PHASE_EXIT, awkward_word(&seed),
                                              pages, wanted);
        assert_true(count <= (ssize_t)MIN(wanted, recording.size));
        assert_int_equal(count == NOT_CAPTURED, recording.has_missed);
        hits += count > 0;
        if (!recording.source.fact(&recording.source, PHASE_EXIT, facts[round % 3], 0, &fact))
            assert_true(recording.has_missed);
    }
    assert_true(hits > 100);
}

static int map_pages(void **state)
{
    (void)state;
    page_size = (size_t)getpagesize();
    pages = mmap(NULL, 3 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return -1;
    edge = pages + 2 * page_size;
    return mprotect(edge, page_size, PROT_NONE);
}

int run_limit_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_string_is_read_up_to_the_edge_of_memory_and_no_further),
        cmocka_unit_test(a_buffer_is_read_one_byte_past_the_limit),
        cmocka_unit_test(one_case_gives_up_without_the_others),
        cmocka_unit_test(a_number_that_is_too_big_gives_up),
        cmocka_unit_test(a_failure_that_is_defined_by_itself_is_planned),
        cmocka_unit_test(there_are_steps_only_where_memory_is_read),
        cmocka_unit_test(nothing_is_written_past_the_room),
        cmocka_unit_test(random_formats_are_captured_as_they_are_decoded),
        cmocka_unit_test(a_recording_gives_the_longest_run_and_notes_a_miss),
        cmocka_unit_test(a_recording_of_garbage_stays_within_it),
    };

    return cmocka_run_group_tests(tests, map_pages, NULL);
}
