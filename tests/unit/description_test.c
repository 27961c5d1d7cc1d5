#include "unit.h"

#include "desc/lookup.h"
#include "desc/parse/schema.h"

#include <sys/stat.h>
#include <sys/syscall.h>

static const char wide[] =
    "abi wide { word_size = 8 wide_alignment = 8 float_registers = 8 audit_arch = 1 "
    "elf_machine = 1 } abi narrow";
static const char narrow[] =
    "abi narrow { word_size = 4 wide_alignment = 4 float_registers = 0 audit_arch = 2 "
    "elf_machine = 2 } abi wide";

static struct error *parse(struct schema *schema, const char *abi, const char *text)
{
    *schema = (struct schema){0};
    assert_null(schema_parse(schema, (struct source_file){.name = "abi", .text = abi}));
    return schema_parse(schema, (struct source_file){.name = "test.def", .text = text});
}

static const struct type *type_named(const struct schema *schema, const char *name)
{
    return ((const struct declaration *)dict_get(&schema->types, name))->type;
}

static void check_layout(const char *abi, const char *text, uint32_t last_offset, uint32_t size)
{
    struct schema schema;

    assert_null(parse(&schema, abi, text));
    assert_int_equal(struct_member(type_named(&schema, "s"), "last")->offset, last_offset);
    assert_int_equal(type_named(&schema, "s")->size, size);
    schema_free(&schema);
}

TEST(layouts_follow_the_abi)
{
    const char *text = "struct s { a: u8, b: u64, c: ptr, last: u16 }";

    check_layout(wide, text, 24, 32);
    check_layout(narrow, text, 16, 20);
    check_layout(wide, "struct s @packed { a: u32, last: u64 }", 4, 12);
    check_layout(wide, "struct s { a: u8, union { b: u8[9], c: u64 }, last: u8 }", 24, 32);
    check_layout(narrow, "struct s { on wide a: u64, b: u8 = 1, align 16, last: u8 }", 0, 16);
}

TEST(a_constant_takes_its_value_on_the_abi)
{
    const char *text = "enum e: u32 { A = 1 narrow 2, on !narrow B = 3 }";
    struct schema schema;

    assert_null(parse(&schema, narrow, text));
    assert_string_equal(enum_name(type_named(&schema, "e"), 2), "A");
    assert_int_equal(type_named(&schema, "e")->count, 1);
    schema_free(&schema);
}

TEST(a_file_may_have_a_bom_crlf_and_tabs)
{
    check_layout(wide, "\xef\xbb\xbf# note\r\nstruct s {\r\n\ta: u32\r\n\tlast: u8\r\n}", 4, 8);
}

static void check_error(const char *text, const char *expected)
{
    struct schema schema;
    struct error *error = parse(&schema, wide, text);

    assert_string_equal(error ? error->message : "no error", expected);
    error_free(error);
    schema_free(&schema);
}

TEST(an_error_gives_its_place_and_cause)
{
    check_error("\nstruct s { a: u33 }", "test.def:2:15: unknown type 'u33'");
    check_error("syscall f(a: in bytes[n]) -> u8", "test.def:1:23: unknown name 'n'");
    check_error("syscall f(a: bytes[99]) -> u8",
                "test.def:1:11: 'a' does not fit in a register: it needs 'in' or 'out'");
    check_error("struct s { a: u8 = b, b: u8 = a }", "test.def:1:20: 'b' is computed from itself");
    check_error("type t = switch 1 { 2: u8  2: u16 }",
                "test.def:1:28: there is already a case for 0x2");
    check_error("type t = u8 @whole", "test.def:1:13: expected a declaration, found '@'");
    check_error("struct s {", "test.def:1:11: expected a name, found 'end of file'");
}

TEST(a_mutilated_file_gives_an_error_or_parses)
{
    static const char original[] =
        "flags f: u32 \"F_?\" { field 3 { A = 0, B = 1 } C = 4 narrow 8 }\n"
        "struct s(n) sized n { a: f shown \"x.a\" @updated, union { b: u8[2], c: u16 if a & C }, "
        "order(c) }\n"
        "notation m: u16 \"m(%)\" { v: u8 = self >> 8 }\n"
        "syscall x(p: inout s(*q) => f when ret > 0, q: in u32, switch p.a) -> u32 note m @file\n"
        "case x A, B (r: out chars[min(ret, 9)])\n"
        "library \"l*\" { func g(a: ptr, ...) -> none fails ret }\nnumbers { x = 1 }\n";
    size_t errors = 0;
    uint64_t seed = 2;

    for (int round = 0; round < 3000; round++) {
        char text[sizeof original];
        struct schema schema;

        memcpy(text, original, sizeof text);
        for (int i = 0; i < round % 4; i++)
            text[next_random(&seed) % (sizeof text - 1)] =
                original[next_random(&seed) % sizeof text];

        struct error *error = parse(&schema, wide, text);
        assert_true(round % 4 > 0 || !error);
        errors += error != NULL;
        error_free(error);
        schema_free(&schema);
    }
    assert_in_range(errors, 1000, 2250);
}

TEST(the_built_in_tables_agree_with_the_host)
{
    const struct call_desc *fstat = abi_syscall_by_number(abis, SYS_fstat);
    const struct type *layout = fstat->signature->arguments[1].type->inner;

    assert_string_equal(abi_syscall_by_number(abis, SYS_openat)->name, "openat");
    assert_int_equal(layout->size, sizeof(struct stat));
    assert_int_equal(struct_member(layout, "st_size")->offset, offsetof(struct stat, st_size));
    assert_non_null(abi_function(abis, "libc.so.6", "malloc"));
    assert_null(abi_function(abis, "libcrypto.so.3", "malloc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_follow_the_abi),
        cmocka_unit_test(a_constant_takes_its_value_on_the_abi),
        cmocka_unit_test(a_file_may_have_a_bom_crlf_and_tabs),
        cmocka_unit_test(an_error_gives_its_place_and_cause),
        cmocka_unit_test(a_mutilated_file_gives_an_error_or_parses),
        cmocka_unit_test(the_built_in_tables_agree_with_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
