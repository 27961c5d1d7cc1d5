#include "unit.h"

#include "desc/lookup.h"
#include "output/json_value.h"
#include "output/text_value.h"
#include "recording.h"

#include <errno.h>

static struct decode_pool pool;
static struct buffer text;

static struct call make_call(const struct abi *abi, const char *name, uint64_t result,
                             const uint64_t arguments[SYSCALL_ARGUMENTS])
{
    struct call call = {.abi = abi,
                        .desc = abi_syscall_by_name(abi, name),
                        .name = name,
                        .register_count = SYSCALL_ARGUMENTS,
                        .result = result,
                        .error = (int64_t)result < 0 ? (int)-result : 0};

    memcpy(call.registers, arguments, SYSCALL_ARGUMENTS * sizeof *arguments);
    return call;
}

#define CALL(name, result, ...) \
    make_call(abis, name, (uint64_t)(result), (const uint64_t[SYSCALL_ARGUMENTS]){__VA_ARGS__})

/* The arguments as text, with a | where the call blocks. */
static const char *arguments_of(struct call call, struct recording *recording)
{
    struct decoded_call *decoded = decode_call_begin(&pool, &call, &recording->source);
    struct text_progress progress = {0};

    text.length = 0;
    text_add_arguments(&text, &(struct text_style){0}, decoded->arguments, false, &progress);
    buffer_add_char(&text, '|');
    call.state = CALL_RETURNED;
    decode_call_end(decoded, &recording->source);
    text_add_arguments(&text, &(struct text_style){0}, decoded->arguments, true, &progress);
    decode_call_release(&pool, decoded);
    return buffer_text(&text);
}

static int set_up(void **state)
{
    (void)state;
    pool.options = (struct decode_options){.string_limit = 4};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    decode_pool_free(&pool);
    buffer_free(&text);
    return 0;
}

TEST(memory_is_read_at_its_phase)
{
    static struct recording recording = RECORDING;

    strcpy((char *)recording.memory[PHASE_ENTRY], "before");
    strcpy((char *)recording.memory[PHASE_EXIT], "new");
    assert_string_equal(arguments_of(CALL("write", 6, 1, MEMORY_AT, 6), &recording),
                        "1, \"befo\"..., 6|");
    assert_string_equal(arguments_of(CALL("read", 3, 1, MEMORY_AT, 6), &recording),
                        "1|, \"new\", 6");
    assert_string_equal(arguments_of(CALL("read", -EIO, 1, MEMORY_AT, 6), &recording),
                        "1|, 0x10000, 6");
}

TEST(memory_that_was_not_captured_is_an_address)
{
    static struct recording recording = RECORDING;

    recording.captured = false;
    assert_string_equal(arguments_of(CALL("write", 6, 1, MEMORY_AT, 6), &recording),
                        "1, 0x10000, 6|");
}

TEST(an_in_out_argument_has_both_values)
{
    static struct recording recording = RECORDING;

    recording.memory[PHASE_ENTRY][0] = 100;
    recording.memory[PHASE_EXIT][0] = 2;
    assert_string_equal(
        arguments_of(CALL("getsockname", 0, 4, MEMORY_AT + 8, MEMORY_AT), &recording),
        "4|, {sa_family=AF_UNSPEC}, [100 => 2]");
}

TEST(the_split_can_fall_inside_a_struct)
{
    static struct recording recording = RECORDING;

    recording.memory[PHASE_EXIT][0] = 8;
    assert_non_null(strstr(arguments_of(CALL("io_uring_setup", 3, 5, MEMORY_AT), &recording),
                           "5, {flags=0, sq_thread_cpu=0, sq_thread_idle=0|, sq_entries=8, "));
}

TEST(an_fd_gets_its_path_from_the_source)
{
    static struct recording recording = RECORDING;

    pool.options.fds = SHOW_FD_PATH;
    assert_string_equal(arguments_of(CALL("dup3", 4, 3, 4, 0), &recording),
                        "3</a\\74b\\76>, 4, 0|");
    pool.options.fds = 0;
}

/* Mostly small numbers and pointers into the recording, which get furthest into a decoder. */
static uint64_t plausible_word(uint64_t *seed)
{
    uint64_t bits = next_random(seed);

    switch (next_random(seed) % 8) {
    case 0:
        return bits;
    case 1:
        return MEMORY_AT + MEMORY_SIZE - bits % 64;
    case 2:
    case 3:
    case 4:
        return MEMORY_AT + bits % (MEMORY_SIZE / 8) * 8;
    default:
        return bits % (UINT64_C(2) << bits % 9);
    }
}

static void fill(struct recording *recording, size_t word_size, uint64_t *seed)
{
    for (size_t at = 0; at < sizeof recording->memory; at += word_size) {
        uint64_t word = plausible_word(seed);
        memcpy((uint8_t *)recording->memory + at, &word, word_size);
    }
}

/* Steers the selector of a multiplexer to one of its cases. */
static void pick_case(struct call *call, uint64_t *seed)
{
    const struct signature *signature = call->desc->signature;

    while (signature->branch_count > 0 && signature->selector->op == EXPR_FIELD) {
        const struct branch *branch =
            &signature->branches[next_random(seed) % signature->branch_count];
        call->registers[signature->selector->number / call->abi->word_size] = branch->value;
        signature = branch->signature;
    }
}

static void check_split_changes_nothing(struct call call, struct recording *recording)
{
    struct decoded_call *decoded = decode_call_begin(&pool, &call, &recording->source);
    struct text_progress split = {0}, unsplit = {0};
    struct text_style style = {0};
    struct json_writer json = {0};
    auto_buffer struct buffer whole = {0};

    text.length = 0;
    text_add_arguments(&text, &style, decoded->arguments, false, &split);
    call.state = CALL_RETURNED;
    decode_call_end(decoded, &recording->source);
    text_add_arguments(&text, &style, decoded->arguments, true, &split);
    text_add_arguments(&whole, &style, decoded->arguments, true, &unsplit);
    if (strcmp(buffer_text(&text), buffer_text(&whole)) != 0 || !unsplit.complete)
        fail_msg("%s: %s is not %s", call.name, text.bytes, whole.bytes);
    for (size_t i = 0; i < whole.length; i++)
        assert_in_range(whole.bytes[i], ' ', '~');

    json_add_value_member(&json, &whole, "args", decoded->arguments);
    json_add_value_member(&json, &whole, "note", decoded->note);
    json_writer_free(&json);
    decode_call_release(&pool, decoded);
}

static void check_random_calls(const struct abi *abi, const struct call_desc *desc,
                               struct recording *recording, uint64_t *seed)
{
    for (size_t repeat = 0; repeat <= desc->signature->branch_count / 8; repeat++) {
        uint64_t arguments[SYSCALL_ARGUMENTS];
        for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
            arguments[i] = extend(plausible_word(seed), abi->word_size, false);

        struct call call = make_call(abi, desc->name, next_random(seed) % 200 - 20, arguments);
        pick_case(&call, seed);
        check_split_changes_nothing(call, recording);
    }
}

/* Under the sanitizers, this is also a check of every description and C type for memory errors. */
TEST(any_call_on_any_memory_reads_the_same_split_or_whole)
{
    static struct recording recording = RECORDING;
    uint64_t seed = 3;

    for (unsigned round = 0; round < 120; round++) {
        const struct abi *abi = &abis[round % abi_count];

        fill(&recording, abi->word_size, &seed);
        pool.options = (struct decode_options){
            .string_limit = 12, .verbose = round % 5 == 0, .all_fields = round % 3 == 0};
        for (size_t i = 0; i < abi->syscall_count; i++)
            check_random_calls(abi, abi->syscalls[i], &recording, &seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_read_at_its_phase),
        cmocka_unit_test(memory_that_was_not_captured_is_an_address),
        cmocka_unit_test(an_in_out_argument_has_both_values),
        cmocka_unit_test(the_split_can_fall_inside_a_struct),
        cmocka_unit_test(an_fd_gets_its_path_from_the_source),
        cmocka_unit_test(any_call_on_any_memory_reads_the_same_split_or_whole),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
