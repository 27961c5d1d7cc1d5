#include "unit.h"

#include "base/buffer.h"
#include "base/dict.h"
#include "base/spelling.h"

TEST(a_map_agrees_with_an_array_under_random_changes)
{
    enum { KEYS = 300 };
    static char present[KEYS];
    struct map map = {0};
    uint64_t seed = 1;

    for (int step = 0; step < 20000; step++) {
        uint64_t key = next_random(&seed) % KEYS;
        present[key] = (char)(next_random(&seed) % 2);
        if (present[key])
            map_put(&map, key << 12, &present[key]);
        else
            map_remove(&map, key << 12);

        uint64_t other = next_random(&seed) % KEYS;
        assert_ptr_equal(map_get(&map, other << 12), present[other] ? &present[other] : NULL);
    }
    size_t expected = 0, visited = 0;
    for (size_t key = 0; key < KEYS; key++)
        expected += present[key] != 0;
    map_each(char, value, &map)
        visited += *value != 0;
    assert_int_equal(map.count, expected);
    assert_int_equal(visited, expected);
    map_free(&map);
}

TEST(a_dict_copies_its_keys_and_replaces_values)
{
    struct dict dict = {0};
    char key[] = "key";
    int first, second;

    dict_put(&dict, key, &first);
    dict_put(&dict, key, &second);
    key[0] = 'K';
    assert_ptr_equal(dict_get(&dict, "key"), &second);
    assert_null(dict_get(&dict, key));
    dict_free(&dict);
}

TEST(an_arena_reuses_its_first_block_after_a_reset)
{
    struct arena arena = {0};
    void *first = arena_alloc(&arena, 1);

    assert_int_equal((uintptr_t)arena_zalloc(&arena, 1 << 20) % _Alignof(max_align_t), 0);
    arena_reset(&arena);
    assert_int_equal(arena.used, 0);
    assert_ptr_equal(arena_alloc(&arena, 1), first);
    arena_free(&arena);
}

TEST(a_buffer_writes_the_extreme_numbers)
{
    auto_buffer struct buffer text = {0};

    buffer_add_signed(&text, INT64_MIN);
    buffer_add_char(&text, ' ');
    buffer_add_digits(&text, UINT64_MAX, 8, 1);
    buffer_add_char(&text, ' ');
    buffer_add_digits(&text, 10, 16, 3);
    assert_string_equal(buffer_text(&text), "-9223372036854775808 1777777777777777777777 00a");
}

static void check_digits(uint64_t number, unsigned width)
{
    auto_buffer struct buffer text = {0};
    unsigned long long wide = number;
    auto_free char *expected =
        xasprintf("%0*llo %0*llu %0*llx %*llu", width, wide, width, wide, width, wide, width, wide);

    for (const unsigned *radix = (const unsigned[]){8, 10, 16, 0}; *radix; radix++) {
        buffer_add_digits(&text, number, *radix, width);
        buffer_add_char(&text, ' ');
    }
    buffer_add_aligned(&text, number, width);
    assert_string_equal(buffer_text(&text), expected);
}

TEST(digits_agree_with_printf_wherever_their_count_changes)
{
    uint64_t power_of_ten = 1;

    for (unsigned step = 0; step < 64; step++, power_of_ten *= 10) {
        for (unsigned width = 0; width < 24; width++) {
            check_digits(power_of_ten - 1, width);
            check_digits(power_of_ten, width);
            check_digits(UINT64_MAX >> step, width);
            check_digits(UINT64_C(1) << step, width);
        }
    }
}

static const char *nearest(const char *typed)
{
    static const char *const names[] = {"read", "readv", "connect", "open"};
    struct spelling spelling = {.typed = typed};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        spelling_consider(&spelling, names[i]);
    return spelling.nearest;
}

TEST(spelling_suggests_only_what_is_near)
{
    assert_string_equal(nearest("raed"), "read");
    assert_string_equal(nearest("CONNECT"), "connect");
    assert_null(nearest("frobnicate"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_under_random_changes),
        cmocka_unit_test(a_dict_copies_its_keys_and_replaces_values),
        cmocka_unit_test(an_arena_reuses_its_first_block_after_a_reset),
        cmocka_unit_test(a_buffer_writes_the_extreme_numbers),
        cmocka_unit_test(digits_agree_with_printf_wherever_their_count_changes),
        cmocka_unit_test(spelling_suggests_only_what_is_near),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
