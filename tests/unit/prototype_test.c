#include "unit.h"

#include "desc/lookup.h"
#include "output/text_value.h"
#include "prototype/user_files.h"
#include "recording.h"

static const char description[] =
    "const ROOM = 2 * 8\n"
    "enum shade: int { DARK = -1, on i386 DIM = 0, include signal }\n"
    "flags options: x32 \"O_???\" { field 3 { A = 1, B = 2 } C = 4 }\n"
    "struct item(n) { id: u16, union { a: u8[4], b: f32 } name: chars[ROOM], more: in u8[n] }\n"
    "type either(k) = switch k { 0, 1: in item(k) default: ptr }\n"
    "func f(a: shade, b: either(a & 1), c: inout timespec, d: out bytes[ret]) -> int\n"
    "    fails ret < 0 @errno\n"
    "library \"lib*\" { func g, \"g.1\"(a: in sockaddr(n), n: u8, f: printf_format, ...) -> f64 "
    "}\n";

static const char ltrace_config[] =
    "typedef node = struct;\n"
    "typedef node = struct(hex(uint), node*, string(array(char, zero(4))), array(short, elt1));\n"
    "typedef shade = enum[short](DARK=-1, DIM);\n"
    "string2 f(node*, ulong, +array(shade, retval)*, bool(int)**, hide(double));\n"
    "struct(long, long, long) g(struct(int), array(string, 2), void, format); comment\n";

static struct error *add(struct user_files *files, const char *text)
{
    return user_files_add(files, (struct source_file){.name = "file", .text = text});
}

static const struct call_desc *find(const struct user_files *files, const struct abi *abi,
                                    const char *name)
{
    return user_files_find(
        files, &(struct function_identity){.abi = abi, .library = "libx.so", .name = name});
}

static void assert_has_position(const struct error *error)
{
    char *rest;

    assert_memory_equal(error->message, "file:", strlen("file:"));
    assert_true(strtoul(error->message + strlen("file:"), &rest, 10) > 0);
    assert_true(*rest == ':' && strtoul(rest + 1, &rest, 10) > 0);
    assert_memory_equal(rest, ": ", 2);
}

static void check_refused(const char *text, const char *cause)
{
    struct user_files files = {0};
    struct error *error = add(&files, text);

    assert_non_null(error);
    assert_has_position(error);
    if (!strstr(error->message, cause))
        fail_msg("%s", error->message);
    error_free(error);
    user_files_free(&files);
}

/* In each line, %1$d is its number and %2$d is the one before. */
static void check_series(const char *first, const char *line, int count, const char *last,
                         const char *cause)
{
    auto_buffer struct buffer text = {0};

    buffer_add(&text, first);
    for (int i = 1; i <= count; i++)
        buffer_add_format(&text, line, i, i - 1);
    buffer_add(&text, last);
    check_refused(buffer_text(&text), cause);
}

TEST(what_doubles_with_each_line_is_refused)
{
    check_series("struct s0 {}\n", "struct s%1$d { a: s%2$d, b: s%2$d }\n", 80, "", "parts");
    check_series("type t0 = u8\n", "type t%1$d = inout t%2$d\n", 80, "", "parts");
    check_series("type t0 = u8\n", "type t%1$d = switch raw { 0, 1: t%2$d }\n", 80, "", "parts");
    check_series("func f(m0: int, ", "m%1$d: int = m%2$d + m%2$d, ", 40, ") -> int", "parts");
    check_series("enum e0: int { A = 1 }\n", "enum e%1$d: int { include e%2$d include e%2$d }\n",
                 80, "", "too much");
    check_series("struct s0 { a: u8[1000000] }\n", "struct s%1$d { a: s%2$d, b: s%2$d }\n", 9, "",
                 "larger than");
    check_series("typedef s0 = int\n", "typedef s%1$d = struct(s%2$d*, s%2$d*)\n", 15,
                 "void f(s15*)", "parts");
}

TEST(deep_nesting_is_refused)
{
    enum { DEEP = 100000 };

    check_series("type t = ", "in ", DEEP, "int", "nested");
    check_series("type t = u8", "[1]", DEEP, "", "nested");
    check_series("const C = ", "(", DEEP, "", "nested");
    check_series("func f(a: int) -> int fails a", "+a", DEEP / 100, "", "nested");
    check_series("func f(a: int, b: int = a", "+a", DEEP, ", c: int = b) -> int", "nested");
    check_series("type t0 = u8\n", "type t%1$d = in t%2$d\n", DEEP, "", "nested");
    check_series("void f(", "struct(", DEEP, "", "nested");
    check_series("void f(int", "*", DEEP, ")", "nested");
    check_series("typedef t0 = int\n", "typedef t%1$d = struct(t%2$d)\n", DEEP, "", "nested");
}

TEST(what_would_be_misdecoded_is_refused)
{
    check_refused("struct s { a: f32, b: f32 } func f(s: s) -> int", "by value");
    check_refused("struct s { a: int } func f() -> s", "a number or a pointer");
    check_refused("struct s { n: int, a: int[n], b: int }", "'b' cannot follow");
    check_refused("func f(a: int, a: int) -> int", "two members are named 'a'");
}

TEST(a_file_may_declare_a_public_name_anew)
{
    struct user_files files = {0};

    assert_null(add(&files, "const O_CREAT = 7 type path = u8[O_CREAT] func f(a: in path) -> int"));
    assert_int_equal(find(&files, abis, "f")->signature->arguments[0].type->inner->size, 7);
    user_files_free(&files);
}

/* Small numbers and valid addresses, so that pointers lead somewhere. */
static uint64_t likely_word(uint64_t *seed)
{
    uint64_t random = next_random(seed);

    return random % 4 == 0 ? random : random % 4 == 1 ? random >> 61 : MEMORY_AT + (random >> 52);
}

static void decode_at_random(const struct abi *abi, const struct call_desc *desc, uint64_t *seed)
{
    static struct recording recording = RECORDING;
    struct decode_pool pool = {.options = {.string_limit = 8}};
    struct call call = {.abi = abi,
                        .desc = desc,
                        .library = "libx.so",
                        .register_count = SYSCALL_ARGUMENTS,
                        .stack_arguments = MEMORY_AT};
    auto_buffer struct buffer text = {0};

    for (size_t i = 0; i < call.register_count; i++)
        call.registers[i] = likely_word(seed);
    for (size_t at = 0; at < sizeof recording.memory; at += sizeof(uint64_t))
        memcpy((uint8_t *)recording.memory + at, &(uint64_t){likely_word(seed)}, sizeof(uint64_t));

    struct decoded_call *decoded = decode_call_begin(&pool, &call, &recording.source);
    call.state = CALL_RETURNED;
    call.result = likely_word(seed);
    decode_call_end(decoded, &recording.source);
    text_add_value(&text, &(struct text_style){0}, decoded->arguments);
    assert_true(text.length > 0);
    decode_call_release(&pool, decoded);
    decode_pool_free(&pool);
}

/* Cuts a few characters out, or puts in some from elsewhere in the text. */
static void mutate(struct buffer *text, const char *original, uint64_t *seed)
{
    size_t at = next_random(seed) % text->length, length = 1 + next_random(seed) % 6;

    if (next_random(seed) % 2) {
        buffer_cut(text, at, MIN(length, text->length - at));
        return;
    }
    buffer_reserve(text, length);
    memmove(text->bytes + at + length, text->bytes + at, text->length - at);
    memcpy(text->bytes + at, original + next_random(seed) % (strlen(original) - length), length);
    text->length += length;
}

static void check_mutations(const char *original, uint64_t seed)
{
    enum { ROUNDS = 4000 };
    int loaded = 0;

    for (int round = 0; round < ROUNDS; round++) {
        auto_buffer struct buffer text = {0};
        struct user_files files = {0};

        buffer_add(&text, original);
        for (int i = 0; i < round % 3; i++)
            mutate(&text, original, &seed);

        struct error *error = add(&files, buffer_text(&text));
        if (error && round % 3 == 0)
            fail_msg("%s", error->message);
        if (error)
            assert_has_position(error);
        for (const struct abi *abi = abis; !error && abi < abis + abi_count; abi++) {
            const struct call_desc *desc = find(&files, abi, round % 2 ? "f" : "g");
            if (desc)
                decode_at_random(abi, desc, &seed);
        }
        loaded += !error && round % 3 > 0;
        error_free(error);
        user_files_free(&files);
    }
    assert_true(loaded > ROUNDS / 100);
}

TEST(a_damaged_description_is_refused_or_decodes)
{
    check_mutations(description, 1);
}

TEST(a_damaged_ltrace_config_is_refused_or_decodes)
{
    check_mutations(ltrace_config, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_doubles_with_each_line_is_refused),
        cmocka_unit_test(deep_nesting_is_refused),
        cmocka_unit_test(what_would_be_misdecoded_is_refused),
        cmocka_unit_test(a_file_may_declare_a_public_name_anew),
        cmocka_unit_test(a_damaged_description_is_refused_or_decodes),
        cmocka_unit_test(a_damaged_ltrace_config_is_refused_or_decodes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
