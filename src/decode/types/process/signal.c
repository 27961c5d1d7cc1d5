/* The types of signals that a description cannot express. */
#include "decode/decoder.h"

#include <linux/audit.h>
#include <stdio.h>

/* x32 shares an audit architecture with x86_64, and most numbers but for this bit. */
enum { X32_SYSCALL_BIT = 0x40000000 };

static const char *native_syscall_name(struct arena *arena, const char *name)
{
    size_t size = sizeof "__NR_" + strlen(name);
    char *text = arena_alloc(arena, size);

    snprintf(text, size, "__NR_%s", name);
    return text;
}

/* Only the caller's own ABI has __NR_ constants. A call of another is named in a comment. */
EXTERN_TYPE(syscall_number)
{
    uint32_t number = (uint32_t)place_unsigned(place, 0, sizeof number);
    const struct abi *abi = abi_by_audit_arch((uint32_t)parameters[0]);
    uint32_t x32_bit = (uint32_t)parameters[0] == AUDIT_ARCH_X86_64 ? number & X32_SYSCALL_BIT : 0;
    const struct call_desc *call = abi ? abi_syscall_by_number(abi, number - x32_bit) : NULL;

    if (call && abi == decoder->abi && !x32_bit)
        return value_symbol(decoder->arena, number, native_syscall_name(decoder->arena, call->name),
                            VALUE_NUMERIC);

    return value_symbol(decoder->arena, number, call ? call->name : NULL,
                        VALUE_NUMERIC | VALUE_COMMENTED);
}

EXTERN_TYPE(old_sigset)
{
    return decode_type(decoder, TYPE(sigset), place, sizeof(uint32_t));
}

/* i386's older signal frame keeps the two halves of the mask apart. The place is at the stack
 * pointer, which the trampoline has moved up to the sigcontext. */
EXTERN_TYPE(old_frame_sigmask)
{
    enum { LOW_HALF_OFFSET = 80, HIGH_HALF_OFFSET = 712, HALF = sizeof(uint32_t) };
    struct place low = place_offset(place, LOW_HALF_OFFSET);
    struct place high = place_offset(place, HIGH_HALF_OFFSET);

    if (place_load(decoder, &low, HALF) || place_load(decoder, &high, HALF))
        return value_unread(decoder->arena, place.address);

    uint64_t mask = place_unsigned(high, 0, HALF) << 32 | place_unsigned(low, 0, HALF);
    struct place joined = {.bytes = arena_copy(decoder->arena, &mask, sizeof mask),
                           .size = sizeof mask};
    struct value *frame = value_new(decoder->arena, VALUE_STRUCT);

    value_add(frame, "mask", decode_type(decoder, TYPE(sigset), joined, sizeof mask));
    return frame;
}
