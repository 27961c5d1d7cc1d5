/* The library's ioctl hands its arguments to the kernel, so the syscall's cases describe them. */
#include "decode/decoder.h"

enum { ARGUMENTS = 3 };

static const struct signature *case_of(const struct abi *abi, uint32_t request)
{
    const struct signature *ioctl = abi_syscall_by_name(abi, "ioctl")->signature;
    const struct branch *branch = branch_find(ioctl->branches, ioctl->branch_count, request);

    return branch ? branch->signature : ioctl->otherwise;
}

EXTERN_TYPE(c_ioctl_argument)
{
    size_t word = decoder->abi->word_size;
    const uint64_t arguments[ARGUMENTS] = {parameters[0], parameters[1],
                                           place_unsigned(place, 0, word)};
    uint8_t *words = arena_alloc(decoder->arena, ARGUMENTS * word);
    struct scope scope = {.record = {.bytes = words, .size = ARGUMENTS * word}};
    const struct signature *rest = case_of(decoder->abi, (uint32_t)parameters[1]);
    struct value *fields = value_new(decoder->arena, VALUE_STRUCT);

    for (size_t i = 0; i < ARGUMENTS; i++)
        memcpy(words + i * word, &arguments[i], word);
    for (size_t i = 0; i < rest->argument_count; i++)
        add_member(fields, &rest->arguments[i],
                   decode_member(decoder, &rest->arguments[i], &scope));

    struct value *value = fields->first == fields->last ? fields->first : fields;
    if (value)
        value->traits |= VALUE_VARIES;
    return value;
}
