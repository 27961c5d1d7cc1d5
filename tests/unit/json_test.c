#include "unit.h"

#include "output/json_value.h"

static void check_string(const char *bytes, const char *expected, bool valid)
{
    auto_buffer struct buffer out = {0};

    assert_int_equal(json_add_bytes(&out, bytes, strlen(bytes)), valid);
    assert_string_equal(buffer_text(&out), expected);
}

TEST(utf8_passes_and_controls_are_escaped)
{
    check_string("\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80", "\"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\"",
                 true);
    check_string("\"\\\n\x1b\x7f\xc2\x9b", "\"\\\"\\\\\\n\\u001b\\u007f\\u009b\"", true);
}

TEST(overlong_surrogate_and_cut_sequences_are_not_utf8)
{
    check_string("\xc0\xaf", "\"\\ufffd\\ufffd\"", false);
    check_string("\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\"", false);
    check_string("\xf4\x90\x80\x80", "\"\\ufffd\\ufffd\\ufffd\\ufffd\"", false);
    check_string("a\xe2\x82", "\"a\\ufffd\\ufffd\"", false);
}

static void check_value(const struct value *value, const char *expected)
{
    auto_buffer struct buffer out = {0};
    struct json_writer writer = {0};

    json_add_value_member(&writer, &out, "v", value);
    json_add_side_tables(&writer, &out);
    assert_string_equal(buffer_text(&out), expected);
    json_writer_free(&writer);
}

TEST(integers_are_numbers_only_while_a_double_holds_them)
{
    const uint64_t limit = UINT64_C(1) << 53;
    struct arena arena = {0};

    check_value(value_integer(&arena, limit - 1, 0), "\"v\":9007199254740991");
    check_value(value_integer(&arena, 1 - limit, VALUE_SIGNED), "\"v\":-9007199254740991");
    check_value(value_integer(&arena, -limit, VALUE_SIGNED),
                "\"v\":null,\"exact\":{\"v\":\"-9007199254740992\"}");
    arena_free(&arena);
}

TEST(side_tables_are_keyed_by_the_whole_path)
{
    struct arena arena = {0};
    struct value *list = value_new(&arena, VALUE_ARRAY);
    struct value *item = value_add(list, NULL, value_new(&arena, VALUE_STRUCT));

    value_add(item, "data", value_unread(&arena, 16));
    value_add(item, "name",
              value_changed(&arena, value_bytes(&arena, "\xff", 1), value_bytes(&arena, "b", 1)));
    list->traits = VALUE_TRUNCATED;
    check_value(list, "\"v\":[{\"data\":null,\"name\":\"b\"}],\"truncated\":[\"v\"],"
                      "\"hex\":{\"before.v.0.name\":\"ff\"},\"unread\":{\"v.0.data\":\"0x10\"},"
                      "\"before\":{\"v.0.name\":\"\\ufffd\"}");
    arena_free(&arena);
}

TEST(a_value_whose_shape_varies_is_always_an_object)
{
    struct arena arena = {0};

    check_value(value_integer(&arena, 7, VALUE_VARIES), "\"v\":{\"number\":7}");
    check_value(value_symbol(&arena, 7, "SEVEN", VALUE_VARIES), "\"v\":{\"name\":\"SEVEN\"}");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(utf8_passes_and_controls_are_escaped),
        cmocka_unit_test(overlong_surrogate_and_cut_sequences_are_not_utf8),
        cmocka_unit_test(integers_are_numbers_only_while_a_double_holds_them),
        cmocka_unit_test(side_tables_are_keyed_by_the_whole_path),
        cmocka_unit_test(a_value_whose_shape_varies_is_always_an_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
