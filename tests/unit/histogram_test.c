#include "unit.h"

#include "base/vector.h"
#include "report/histogram.h"

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const nanoseconds *)a, *(const nanoseconds *)b);
}

TEST(percentiles_are_within_a_part_in_32_of_the_exact_ones)
{
    uint64_t seed = 1;

    for (int round = 0; round < 300; round++) {
        nanoseconds times[500];
        size_t count = 1 + next_random(&seed) % COUNT_OF(times);
        struct histogram histogram = {0};
        struct arena arena = {0};

        for (size_t i = 0; i < count; i++) {
            uint64_t bits = next_random(&seed);
            times[i] = (nanoseconds)(bits >> (12 + next_random(&seed) % 52));
            histogram_add(&histogram, &arena, times[i]);
        }
        qsort(times, count, sizeof *times, compare_times);
        for (unsigned percent = 1; percent <= 100; percent++) {
            nanoseconds exact = times[(count * percent + 99) / 100 - 1];
            assert_true(llabs(histogram_percentile(&histogram, percent) - exact) <= exact / 32 + 1);
        }
        assert_int_equal(histogram_percentile(&histogram, 100), times[count - 1]);
        arena_free(&arena);
    }
}

TEST(an_empty_histogram_gives_zero)
{
    assert_int_equal(histogram_percentile(&(struct histogram){0}, 50), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_a_part_in_32_of_the_exact_ones),
        cmocka_unit_test(an_empty_histogram_gives_zero),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
