#include "arch/x86_64/guard.h"

#include "arch/x86_64/decoding.h"
#include "arch/x86_64/trampoline.h"
#include "proc/memory.h"

enum { PROLOGUE_OFFSET = 16, JUMP_LENGTH = 5, WIDEST_STRING_ITEM = 8 };

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)

/* .org cannot go backwards, so it fails if the resident has outgrown its room. */
#define FILL_ROOM ".org resident_image + " TEXT_OF(RESIDENT_CODE_SIZE) "\n"

__asm__(".section .rodata\n"
        ".globl resident_image, resident_image_size\n"
        ".p2align 4\n"
        "resident_image: .incbin \"resident.bin\"\n"
        "1: " FILL_ROOM "resident_image_size: .long 1b - resident_image\n"
        ".previous");

bool diversion_build(struct diversion *diversion, const struct text *text, size_t function_size,
                     remote_addr place, remote_addr hook)
{
    static const uint8_t load_hook[] = {0x49, 0xbb};    /* movabs $..., %r11 */
    static const uint8_t follow[] = {0x41, 0xff, 0x23}; /* jmp *(%r11) */
    uint8_t moved[MAX_TRAMPOLINE];
    struct trampoline prologue;
    struct jump jump;

    if (!trampoline_move_prologue(&prologue, moved, text, function_size, place + PROLOGUE_OFFSET) ||
        prologue.size > DIVERSION_SIZE - PROLOGUE_OFFSET ||
        !jump_plan(&jump, 0, text->address, text->bytes, JUMP_LENGTH) || place < jump.lowest ||
        place > jump.highest)
        return false;
    *diversion = (struct diversion){.jump = jump_encode(&jump, text->address, JUMP_LENGTH, place),
                                    .original = prologue.entry};

    uint8_t *next = mempcpy(diversion->stub, load_hook, sizeof load_hook);
    memcpy(mempcpy(next, &hook, sizeof hook), follow, sizeof follow);
    memcpy(diversion->stub + PROLOGUE_OFFSET, moved, prologue.size);
    return true;
}

struct innermost_frame frame_at_entry(remote_addr function, remote_addr stack_pointer,
                                      const uint64_t kept[KEPT_REGISTERS])
{
    static const uint8_t numbers[KEPT_REGISTERS] = {3, 6, 12, 13, 14, 15};
    struct innermost_frame frame = frame_at(abis, function, stack_pointer);

    frame.is_at_entry = true;
    for (size_t i = 0; i < KEPT_REGISTERS; i++) {
        frame.registers.values[numbers[i]] = kept[i];
        set_known(&frame.registers, numbers[i], true);
    }
    return frame;
}

void registers_return(pid_t tid, struct registers *registers)
{
    registers->words[RIP] = memory_read_word(tid, registers->words[RSP], sizeof(remote_addr));
    registers->words[RSP] += sizeof(remote_addr);
}

/* The CPU tells the kernel, which tells only a signal handler. The first operand in memory is the
 * one that the program named; any other is on the stack, or of a string instruction. */
bool fault_is_write(pid_t tid, const struct registers *registers, remote_addr address)
{
    uint8_t bytes[MAX_INSTRUCTION_LENGTH];
    size_t size = memory_read_some(tid, registers->words[RIP], bytes, sizeof bytes);
    struct decoded decoded;
    bool writes = false;

    if (!decode(abis, bytes, size, &decoded))
        return false;
    for (size_t i = decoded.instruction.operand_count; i-- > 0;) {
        const ZydisDecodedOperand *operand = &decoded.operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
    if (writes && decoded.instruction.meta.category == ZYDIS_CATEGORY_STRINGOP)
        return address - registers->words[RDI] < address - registers->words[RSI] ||
               address - registers->words[RDI] < WIDEST_STRING_ITEM;
    return writes;
}
