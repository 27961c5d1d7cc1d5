/* One syscall or library call of any ABI, with any registers and memory, into each kind of log. */
#include "tests/fuzz/run.h"

#include "base/hash.h"

static struct command_line commands[] = {
    {"-q"},
    {"-v -yy --decode-pids=comm,pidns -s 100"},
    {"--json -yy -Y"},
    {"--json -v -s 5"},
    {"-X raw -xx -N -n -i -y"},
    {"-X verbose -x -v --read=all --write=all"},
    {"-s 0 --verbose=none"},
    {"-s 5000 --namespace=new"},
    {"--raw=all -C"},
    {"--ltrace -S"},
    {"--format=perfetto -v -y"},
};

/* The decoder walks tables, so its code is soon covered. These count the fields of the tables. */
static uint8_t fields_seen[1 << 14] __attribute__((section("__libfuzzer_extra_counters")));

static void count_fields(const struct value *value, const char *parent)
{
    const char *name = value->name ?: parent;

    fields_seen[hash_text(hash_text(HASH_START, parent), name) % COUNT_OF(fields_seen)] = 1;
    value_each(child, value)
        count_fields(child, name);
}

/* A line that another thread interrupts must say the same as one that is written whole. */
static void check_split(struct call call, struct source *source, const struct options *options)
{
    struct decode_pool pool = {options->decoding};
    const struct text_style *style = &options->text.style;
    auto_buffer struct buffer split = {0}, whole = {0};
    struct text_progress progress = {0};
    struct decoded_call *decoded = decode_call_begin(&pool, &call, source);

    text_add_arguments(&split, style, decoded->arguments, false, &progress);
    call.state = CALL_RETURNED;
    decode_call_end(decoded, source);
    text_add_arguments(&split, style, decoded->arguments, true, &progress);
    text_add_arguments(&whole, style, decoded->arguments, true, &(struct text_progress){0});
    if (strcmp(buffer_text(&split), buffer_text(&whole)) != 0)
        fail(xasprintf("%s(%s) reads otherwise when it is split", call.name, whole.bytes), &split);
    count_fields(decoded->arguments, call.name);
    decode_call_release(&pool, decoded);
    decode_pool_free(&pool);
}

/* The index counts through the syscalls, and on through the functions. */
static struct call take_any_call(struct input *input)
{
    const struct abi *abi = take_abi(input);
    size_t index = take_number(input, 2);

    if (index < abi->syscall_count)
        return take_call(input, abi, abi->syscalls[index]);
    index -= abi->syscall_count;
    for (size_t i = 0; i < abi->library_count; index -= abi->libraries[i++].function_count) {
        const struct library_desc *library = &abi->libraries[i];

        if (index < library->function_count)
            return as_function(take_call(input, abi, library->functions[index]));
    }
    return take_call(input, abi, NULL);
}

void fuzz(struct input input)
{
    struct command_line *command = &TAKE_ONE_OF(&input, commands);
    struct call call = take_any_call(&input);
    struct tracee tracee;
    struct run run;

    tracee_init(&tracee, &input);
    run_start(&run, command, &tracee);
    run_call(&run, call);
    if (!call.desc)
        run_signal(&run);
    run_finish(&run);
    check_split(call, &tracee.source, command->options);
}
