/* Stands in for Zydis in a static binary, where the system has it only as a shared library. It
 * knows nothing but near calls, which is enough to tell that an address on a stack follows one. */
#include "arch/x86_64/decoding.h"

#include <string.h>

enum { CALL_RELATIVE = 0xe8, GROUP_5 = 0xff, GROUP_5_CALL = 2 };
enum { MOD_INDIRECT, MOD_BYTE_OFFSET, MOD_LONG_OFFSET, MOD_REGISTER };
enum { RM_HAS_SIB = 4, NO_BASE = 5 };

/* Of an operand that starts with a ModRM byte. It may be more than the size. */
static size_t operand_length(const uint8_t *bytes, size_t size)
{
    unsigned mod = bytes[0] >> 6, base = bytes[0] & 7;
    bool has_sib = mod != MOD_REGISTER && base == RM_HAS_SIB;

    if (has_sib && size > 1)
        base = bytes[1] & 7;
    if (mod == MOD_LONG_OFFSET || (mod == MOD_INDIRECT && base == NO_BASE))
        return 1 + has_sib + sizeof(int32_t);
    return 1 + has_sib + (mod == MOD_BYTE_OFFSET);
}

ZyanStatus ZydisDecoderDecodeFull(const ZydisDecoder *decoder UNUSED, const void *buffer,
                                  ZyanUSize length, ZydisDecodedInstruction *instruction,
                                  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT])
{
    const uint8_t *bytes = buffer;
    int32_t distance;

    *instruction = (ZydisDecodedInstruction){.mnemonic = ZYDIS_MNEMONIC_CALL,
                                             .meta.category = ZYDIS_CATEGORY_CALL};
    if (length > sizeof distance && bytes[0] == CALL_RELATIVE) {
        memcpy(&distance, bytes + 1, sizeof distance);
        instruction->length = 1 + sizeof distance;
        operands[0] =
            (ZydisDecodedOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.value.s = distance};
    } else if (length > 1 && bytes[0] == GROUP_5 && (bytes[1] >> 3 & 7) == GROUP_5_CALL) {
        instruction->length = (ZyanU8)(1 + operand_length(bytes + 1, length - 1));
        operands[0] = (ZydisDecodedOperand){.type = ZYDIS_OPERAND_TYPE_UNUSED};
    }
    return instruction->length > 0 && instruction->length <= length ? ZYAN_STATUS_SUCCESS
                                                                    : ZYDIS_STATUS_DECODING_ERROR;
}

ZyanStatus ZydisDecoderInit(ZydisDecoder *decoder UNUSED, ZydisMachineMode machine_mode UNUSED,
                            ZydisStackWidth stack_width UNUSED)
{
    return ZYAN_STATUS_SUCCESS;
}

/* No operand is ever a register. */

ZydisRegister ZydisRegisterGetLargestEnclosing(ZydisMachineMode mode UNUSED,
                                               ZydisRegister reg UNUSED)
{
    return ZYDIS_REGISTER_NONE;
}

ZydisRegisterClass ZydisRegisterGetClass(ZydisRegister reg UNUSED)
{
    return ZYDIS_REGCLASS_INVALID;
}

ZyanI8 ZydisRegisterGetId(ZydisRegister reg UNUSED)
{
    return -1;
}
