/* One x86 instruction, taken apart by Zydis. */
#ifndef ARCH_X86_64_DECODING_H
#define ARCH_X86_64_DECODING_H

#include "arch/x86_64/registers.h"

#include <Zydis/Zydis.h>

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static inline bool decode(const struct abi *abi, const uint8_t *bytes, size_t size,
                          struct decoded *decoded)
{
    ZydisDecoder decoder;

    if (is_64_bit(abi))
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded->instruction, decoded->operands));
}

static inline bool is_conditional_jump(const ZydisDecodedInstruction *instruction)
{
    return instruction->meta.category == ZYDIS_CATEGORY_COND_BR &&
           (instruction->opcode & 0xf0) ==
               (instruction->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 0x70 : 0x80);
}

#endif
