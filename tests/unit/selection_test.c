#include "unit.h"

#include "cli/options/syscall_names.h"
#include "desc/lookup.h"

static bool selects(const char *list, bool with_families, const struct abi *abi, const char *name)
{
    struct syscall_set set;

    assert_null(syscall_set_parse(&set, list, with_families));
    return syscall_set_has(&set, abi, name ? abi_syscall_by_name(abi, name) : NULL);
}

TEST(a_family_is_selected_only_in_the_bare_form)
{
    assert_true(selects("open", true, abis, "openat2"));
    assert_true(selects("fork", true, abis, "clone3"));
    assert_false(selects("open", false, abis, "openat"));
    assert_false(selects("openat", true, abis, "openat2"));
    assert_false(selects("!stat", true, abis, "statx"));
}

TEST(unknown_numbers_are_always_selected)
{
    assert_true(selects("open", false, abis, NULL));
    assert_true(selects("!read", false, abis, NULL));
}

TEST(a_suffix_limits_an_item_to_one_abi)
{
    for (const struct abi *abi = abis; abi < abis + abi_count; abi++) {
        assert_int_equal(selects("?read@32,write@64", false, abi, "read"), abi->word_size == 4);
        assert_int_equal(selects("?read@32,write@64", false, abi, "write"), abi->word_size == 8);
    }
}

TEST(classes_work_with_a_percent_and_the_old_ones_without)
{
    assert_true(selects("%net", false, abis, "connect"));
    assert_true(selects("file", false, abis, "openat"));
    assert_false(selects("%file", false, abis, "read"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_family_is_selected_only_in_the_bare_form),
        cmocka_unit_test(unknown_numbers_are_always_selected),
        cmocka_unit_test(a_suffix_limits_an_item_to_one_abi),
        cmocka_unit_test(classes_work_with_a_percent_and_the_old_ones_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
