/* Decodes a whole call. Every argument is decoded at entry; one that turns out to need the call's
 * result, or memory at exit, is decoded again then. */
#include "decode/decoder.h"

enum { MAX_SHOWN_ARGUMENTS = 24, MAX_IDLE = 8 };

struct argument {
    const struct member *member;
    struct value *value;
    bool incomplete;
};

struct call_decoding {
    struct decoded_call decoded;
    struct decode_options options;
    struct decoder decoder;
    struct arena arena;
    struct scope scope;
    uint8_t words[MAX_ARGUMENT_WORDS * sizeof(uint64_t)];
    struct argument arguments[MAX_SHOWN_ARGUMENTS];
    size_t argument_count;
    const struct type *result, *note;
    bool variadic;
    struct value *formatted; /* the variadic arguments, if a format says what they are */
    struct call_decoding *next_idle;
};

/* An ABI that nothing describes borrows the types of another. */
static size_t argument_size(const struct call *call)
{
    return abis[call->abi->index].word_size;
}

/* Lays the registers out as the struct of words that descriptions take arguments to be.
 * Returns its size. */
static inline size_t lay_out_registers(const struct call *call, uint8_t *words)
{
    size_t word = argument_size(call);

    if (word == sizeof *call->registers)
        memcpy(words, call->registers, sizeof call->registers);
    else
        for (size_t i = 0; i < call->register_count; i++)
            memcpy(words + i * word, &call->registers[i], word);
    return call->register_count * word;
}

static OUT_OF_LINE void load_stack_arguments(struct call_decoding *decoding, size_t size)
{
    const struct call *call = decoding->decoder.call;
    size_t in_registers = (size_t)call->register_count * call->abi->word_size;
    struct place stack = place_at(call->stack_arguments, PHASE_ENTRY);

    place_load_some(&decoding->decoder, &stack, size - in_registers);
    if (stack.size > 0)
        memcpy(decoding->words + in_registers, stack.bytes, stack.size);
    decoding->scope.record.size = in_registers + stack.size;
}

static OUT_OF_LINE struct value *decode_float_argument(struct decoder *decoder,
                                                       const struct member *member)
{
    return decode_member(decoder, member,
                         &(struct scope){.record = decode_float_registers(decoder)});
}

static inline void decode_argument(struct call_decoding *decoding, struct argument *argument)
{
    struct decoder *decoder = &decoding->decoder;

    decoder->met_pending = false;
    argument->value = argument->member->traits & MEMBER_FLOAT_REGISTER
                          ? decode_float_argument(decoder, argument->member)
                          : decode_member(decoder, argument->member, &decoding->scope);
    argument->incomplete = decoder->met_pending;
}

static const struct signature *chosen_case(struct call_decoding *decoding,
                                           const struct signature *signature)
{
    const struct branch *branch = NULL;
    exact_int selector;

    if (signature->selector &&
        evaluate(&decoding->decoder, signature->selector, &decoding->scope, &selector) == EVALUATED)
        branch = branch_find(signature->branches, signature->branch_count, (uint64_t)selector);
    return branch ? branch->signature : signature->otherwise;
}

static OUT_OF_LINE void decode_variadic(struct call_decoding *decoding,
                                        const struct signature *signature)
{
    for (size_t i = 0; i < signature->argument_count; i++) {
        const struct member *format = &signature->arguments[i];
        if (format->type->traits & TYPE_FORMAT)
            decoding->formatted = decode_formatted(
                &decoding->decoder,
                place_unsigned(decoding->scope.record, format->offset, format->type->size),
                signature);
    }
    decoding->variadic = !decoding->formatted;
}

static void decode_signature(struct call_decoding *decoding, const struct signature *signature)
{
    for (; signature; signature = chosen_case(decoding, signature)) {
        if (signature->size > decoding->scope.record.size)
            load_stack_arguments(decoding, signature->size);
        for (size_t i = 0;
             i < signature->argument_count && decoding->argument_count < MAX_SHOWN_ARGUMENTS; i++) {
            struct argument *argument = &decoding->arguments[decoding->argument_count++];
            argument->member = &signature->arguments[i];
            decode_argument(decoding, argument);
        }
        decoding->result = signature->result ?: decoding->result;
        decoding->note = signature->note ?: decoding->note;
        if (signature->variadic)
            decode_variadic(decoding, signature);
    }
}

static void link_arguments(struct call_decoding *decoding)
{
    struct value *list = value_new(&decoding->arena, VALUE_STRUCT);

    for (size_t i = 0; i < decoding->argument_count; i++) {
        const struct argument *argument = &decoding->arguments[i];
        add_member(list, argument->member, argument->value);
    }
    value_add(list, "values", decoding->formatted);
    list->traits = decoding->variadic ? VALUE_TRUNCATED : 0;
    decoding->decoded.arguments = list;
}

static struct call_decoding *take_from(struct decode_pool *pool)
{
    struct call_decoding *decoding = pool->idle;

    if (!decoding)
        return NEW(struct call_decoding);
    pool->idle = decoding->next_idle;
    pool->idle_count--;
    return decoding;
}

static void adapt_options(struct decode_options *options, const struct call *call)
{
    if (call->library)
        return;
    if (options->abbreviated_calls && call->desc) {
        options->verbose = !syscall_set_has(options->abbreviated_calls, call->abi, call->desc);
        options->all_fields |= options->verbose;
    }
    if (options->deep_calls)
        options->shallow = !syscall_set_has(options->deep_calls, call->abi, call->desc);
    if (options->raw_calls)
        options->raw = syscall_set_has(options->raw_calls, call->abi, call->desc);
}

/* Of the longest of its cases. */
static size_t arguments_size(const struct signature *signature)
{
    size_t size = MAX(signature->size, signature->otherwise ? signature->otherwise->size : 0);

    for (size_t i = 0; i < signature->branch_count; i++)
        size = MAX(size, signature->branches[i].signature->size);
    return size;
}

/* A syscall that is raw, or that nothing describes, shows its registers. A function shows no
 * arguments unless we are told to guess, since nothing says how many it has. */
static const struct signature *signature_of(const struct call *call,
                                            const struct decode_options *options,
                                            struct signature *made_up)
{
    if (call->desc && !options->raw)
        return call->desc->signature;
    *made_up = (struct signature){.result = DESCRIBED(call->abi, xlong)};
    const struct type *registers = DESCRIBED(call->abi, unknown_arguments);
    made_up->arguments = registers->members;
    if (call->library) {
        made_up->argument_count = options->guessed_arguments;
        made_up->size = (uint32_t)(options->guessed_arguments * argument_size(call));
        made_up->variadic = options->guessed_arguments == 0;
    } else {
        size_t size = call->desc ? arguments_size(call->desc->signature) : registers->size;
        made_up->argument_count = (uint32_t)(MIN(size, registers->size) / argument_size(call));
    }
    return made_up;
}

struct decoded_call *decode_call_begin(struct decode_pool *pool, const struct call *call,
                                       struct source *source)
{
    struct call_decoding *decoding = take_from(pool);
    struct signature made_up;

    decoding->options = pool->options;
    adapt_options(&decoding->options, call);
    const struct signature *signature = signature_of(call, &decoding->options, &made_up);
    decoding->decoded =
        (struct decoded_call){.arena = &decoding->arena,
                              .returns_address = signature->result->kind == TYPE_ADDRESS ||
                                                 (call->library && !call->desc)};
    decoding->decoder = (struct decoder){.arena = &decoding->arena,
                                         .options = &decoding->options,
                                         .abi = call->abi,
                                         .call = call,
                                         .source = source};
    decoding->scope.record.bytes = decoding->words;
    decoding->scope.record.size = lay_out_registers(call, decoding->words);
    decoding->scope.record.phase = PHASE_ENTRY;
    decoding->argument_count = 0;
    decoding->result = decoding->note = NULL;
    decoding->variadic = false;
    decoding->formatted = NULL;
    decode_signature(decoding, signature);
    link_arguments(decoding);
    decoding->decoded.expects_note = decoding->note != NULL;
    return &decoding->decoded;
}

/* Memory at entry is never asked of a source at exit, so this needs none. */
bool decode_call_meets(const struct call *call, const struct expr *condition)
{
    uint8_t words[sizeof call->registers];
    struct scope scope = {.record = {.bytes = words, .size = lay_out_registers(call, words)}};
    struct decoder decoder = {.options = &(struct decode_options){0},
                              .abi = call->abi,
                              .call = call,
                              .phase = PHASE_EXIT};
    exact_int met;

    return evaluate(&decoder, condition, &scope, &met) == EVALUATED && met;
}

static OUT_OF_LINE struct value *decode_float_result(struct decoder *decoder, size_t size)
{
    struct float_result result;
    uint64_t bits = 0;

    if (!decode_typed_fact(decoder, PHASE_EXIT, FACT_FLOAT_RESULT, 0, &result, sizeof result))
        return value_notation(decoder->arena, "?");
    memcpy(&bits, size == sizeof(float) ? (void *)&result.narrow : &result.wide, size);
    return value_float(decoder->arena, bits, size);
}

static int decode_errno(struct decoder *decoder)
{
    const struct call *call = decoder->call;
    int error;

    if (!call->library || !decoder->failed || !(call->desc->classes & CLASS_SETS_ERRNO))
        return call->error;
    return decode_typed_fact(decoder, PHASE_EXIT, FACT_ERRNO, 0, &error, sizeof error) ? error : 0;
}

/* The kernel returns a long, whatever the C library makes of it. */
static struct value *decode_result(struct call_decoding *decoding, const struct scope *scope)
{
    const struct call *call = decoding->decoder.call;
    const struct type *type = decoding->result;

    if (type->kind == TYPE_FLOAT)
        return decode_float_result(&decoding->decoder, type->size);
    if (call->library || type->kind != TYPE_INTEGER)
        return decode_number_in_scope(&decoding->decoder, type, call->result, scope);

    struct type word = {.kind = TYPE_INTEGER,
                        .role = type->role,
                        .traits = type->traits & (type->role == ROLE_NONE ? ~TYPE_SIGNED : ~0),
                        .size = call->abi->word_size};
    return decode_number_in_scope(&decoding->decoder, &word, call->result, scope);
}

static void complete_arguments(struct call_decoding *decoding)
{
    bool changed = false;

    /* One that is decoded again must not come out shorter than text has begun to show it. */
    decoding->decoder.spent_before = decoding->arena.used;
    for (size_t i = 0; i < decoding->argument_count; i++) {
        if (decoding->arguments[i].incomplete) {
            decode_argument(decoding, &decoding->arguments[i]);
            changed = true;
        }
    }
    if (changed)
        link_arguments(decoding);
}

void decode_call_end(struct decoded_call *decoded, struct source *source)
{
    struct call_decoding *decoding = CONTAINER_OF(decoded, struct call_decoding, decoded);
    struct decoder *decoder = &decoding->decoder;
    const struct call *call = decoder->call;

    if (call->state != CALL_RETURNED)
        return;
    decoder->source = source;
    decoder->phase = PHASE_EXIT;
    decoder->failed = decoded->failed = decode_call_failed(call);
    decoded->error = decode_errno(decoder);

    complete_arguments(decoding);
    if (call->error != 0)
        return;

    struct scope *scope = &decoding->scope;
    scope->record.phase = PHASE_EXIT;
    decoded->result = call->is_handler ? NULL : decode_result(decoding, scope);
    if (decoding->note)
        decoded->note = decode_number_in_scope(decoder, decoding->note, call->result, scope);
    else if (decoder->options->new_namespaces)
        decoded->note = decode_new_namespaces(decoder, decoded);
}

void decode_call_release(struct decode_pool *pool, struct decoded_call *decoded)
{
    struct call_decoding *decoding = CONTAINER_OF(decoded, struct call_decoding, decoded);

    if (pool->idle_count == MAX_IDLE) {
        arena_free(&decoding->arena);
        free(decoding);
        return;
    }
    arena_reset(&decoding->arena);
    decoding->next_idle = pool->idle;
    pool->idle = decoding;
    pool->idle_count++;
}

void decode_pool_free(struct decode_pool *pool)
{
    while (pool->idle) {
        struct call_decoding *decoding = take_from(pool);
        arena_free(&decoding->arena);
        free(decoding);
    }
}

/* The kernel hands a tracer the native layout, whatever the thread's ABI. */
struct value *decode_signal(struct arena *arena, const struct decode_options *options,
                            const siginfo_t *signal, struct source *source)
{
    struct decoder decoder = {.arena = arena, .options = options, .abi = abis, .source = source};
    struct place place = {.bytes = (const uint8_t *)signal, .size = sizeof *signal};

    return decode_type(&decoder, DESCRIBED(abis, siginfo), place);
}
