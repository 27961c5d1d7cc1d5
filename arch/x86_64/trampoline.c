#include "arch/x86_64/trampoline.h"

#include "arch/x86_64/agent/frame.h"
#include "arch/x86_64/decoding.h"
#include "proc/memory.h"

enum {
    JUMP = 0xe9,
    JUMP_LENGTH = 5,
    IGNORED_PREFIX = 0x48,
    BREAKPOINT = 0xcc,
    MAX_APPROACH_BYTES = 48,
};

#define HIGHEST_ADDRESS ((INT64_C(1) << 47) - 1)

bool jump_plan(struct jump *jump, unsigned form, remote_addr address, const uint8_t *code,
               size_t length)
{
    uint32_t lowest = 0, highest = 0;

    if (form >= length || (form > 0 && length >= JUMP_LENGTH))
        return false;
    jump->span = form + JUMP_LENGTH;
    for (size_t at = jump->span; at-- > form + 1;) {
        lowest = lowest << 8 | (at < length ? 0 : code[at]);
        highest = highest << 8 | (at < length ? UINT8_MAX : code[at]);
    }

    int64_t next = (int64_t)(address + jump->span);
    int64_t low = next + (length >= JUMP_LENGTH ? INT32_MIN : (int32_t)lowest);
    int64_t high = next + (length >= JUMP_LENGTH ? INT32_MAX : (int32_t)highest);
    jump->lowest = (remote_addr)MAX(low, 0);
    jump->highest = (remote_addr)MIN(high, HIGHEST_ADDRESS);
    return high > 0;
}

struct code jump_encode(const struct jump *jump, remote_addr address, size_t length,
                        remote_addr target)
{
    size_t prefixes = jump->span - JUMP_LENGTH;
    uint32_t distance = (uint32_t)(target - address - jump->span);
    struct code code = {.length = MIN(length, jump->span)};

    memset(code.bytes, IGNORED_PREFIX, prefixes);
    code.bytes[prefixes] = JUMP;
    memcpy(code.bytes + prefixes + 1, &distance, sizeof distance);
    return code;
}

struct assembler {
    struct trampoline *trampoline;
    uint8_t *bytes;
    bool has_failed;
};

static void emit(struct assembler *assembler, const void *bytes, size_t size)
{
    struct trampoline *trampoline = assembler->trampoline;

    assembler->has_failed |= trampoline->size + size > MAX_TRAMPOLINE;
    if (assembler->has_failed)
        return;
    memcpy(assembler->bytes + trampoline->size, bytes, size);
    trampoline->size += size;
}

#define EMIT(assembler, ...) \
    emit(assembler, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define TAGGED(word) (uint8_t)(sizeof(uint64_t) * FRAME_##word - FRAME_TAG)
#define BELOW_STACK(offset) 0x24, (uint8_t)(offset), 0xff, 0xff, 0xff

static remote_addr here(const struct assembler *assembler)
{
    return assembler->trampoline->start + assembler->trampoline->size;
}

/* Fills in the 32 bits at this offset, as a distance from what has been emitted. */
static void aim(struct assembler *assembler, size_t field, remote_addr target)
{
    int32_t distance;

    assembler->has_failed |= __builtin_sub_overflow((int64_t)target, here(assembler), &distance);
    if (!assembler->has_failed)
        memcpy(assembler->bytes + field, &distance, sizeof distance);
}

static void emit_distance(struct assembler *assembler, remote_addr target)
{
    EMIT(assembler, 0, 0, 0, 0);
    aim(assembler, assembler->trampoline->size - sizeof(int32_t), target);
}

static void emit_jump(struct assembler *assembler, remote_addr target)
{
    EMIT(assembler, JUMP);
    emit_distance(assembler, target);
}

static void mark(struct assembler *assembler, enum position position, remote_addr address)
{
    struct trampoline *trampoline = assembler->trampoline;

    assembler->has_failed |= trampoline->point_count == MAX_LANDINGS;
    if (!assembler->has_failed)
        trampoline->points[trampoline->point_count++] =
            (struct landing_point){(uint8_t)trampoline->size, position, address};
}

/* A thread must never sleep in a trampoline, which may be gone when it wakes. */
static bool can_move(const struct decoded *decoded)
{
    const ZydisDecodedInstruction *facts = &decoded->instruction;
    const ZydisDecodedOperand *target = &decoded->operands[0];

    if (facts->meta.category == ZYDIS_CATEGORY_SYSCALL ||
        facts->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
        facts->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return false;
    if (facts->mnemonic == ZYDIS_MNEMONIC_CALL)
        return target->type != ZYDIS_OPERAND_TYPE_MEMORY || target->mem.base != ZYDIS_REGISTER_RSP;
    return !facts->raw.imm[0].is_relative || facts->mnemonic == ZYDIS_MNEMONIC_JMP ||
           is_conditional_jump(facts);
}

/* A call comes out as the jump that is its second half. */
static void emit_copy(struct assembler *assembler, const struct decoded *decoded,
                      const uint8_t *bytes, remote_addr next)
{
    enum { CALL_TO_JUMP = (4 - 2) << 3 };
    const ZydisDecodedInstruction *facts = &decoded->instruction;
    size_t start = assembler->trampoline->size;

    if (facts->raw.imm[0].is_relative) {
        if (is_conditional_jump(facts))
            EMIT(assembler, 0x0f, 0x80 | (facts->opcode & 0x0f));
        else
            EMIT(assembler, JUMP);
        emit_distance(assembler, next + facts->raw.imm[0].value.u);
        return;
    }
    emit(assembler, bytes, facts->length);
    if (facts->attributes & ZYDIS_ATTRIB_IS_RELATIVE)
        aim(assembler, start + facts->raw.disp.offset, next + (uint64_t)facts->raw.disp.value);
    if (facts->mnemonic == ZYDIS_MNEMONIC_CALL && !assembler->has_failed)
        assembler->bytes[start + facts->raw.modrm.offset] += CALL_TO_JUMP;
}

/* Leaves rcx 0 if the thread is bound to the agent. Nothing here changes the flags. */
static void emit_binding_check(struct assembler *assembler)
{
    EMIT(assembler, 0xf3, 0x49, 0x0f, 0xae, 0xcb);          /* rdgsbase %r11 */
    EMIT(assembler, 0x41, 0x8d, 0x4b, (uint8_t)-FRAME_TAG); /* lea -TAG(%r11), %ecx */
    EMIT(assembler, 0x0f, 0xb6, 0xc9);                      /* movzbl %cl, %ecx */
}

static void emit_way_in(struct assembler *assembler, uint8_t stage, remote_addr origin)
{
    EMIT(assembler, 0x41, 0xc7, 0x43, TAGGED(STAGE), stage, 0, 0, 0); /* movl $stage, ... */
    EMIT(assembler, 0x48, 0x8d, 0x0d);                                /* lea origin, %rcx */
    emit_distance(assembler, origin);
    EMIT(assembler, 0x41, 0xff, 0x63, TAGGED(ENTRANCE)); /* jmp *... */
}

/* Once the tracer is gone, new threads and processes inherit a binding that is not theirs. */
static void emit_syscall(struct assembler *assembler, remote_addr syscall)
{
    enum { BACK_TO_DECLINED = -(JUMP_LENGTH + 4 + 3 + 2) };

    mark(assembler, POSITION_DETOUR, syscall);
    emit_binding_check(assembler);
    EMIT(assembler, 0xe3, JUMP_LENGTH); /* jrcxz */
    emit_jump(assembler, syscall);
    EMIT(assembler, 0x49, 0x8b, 0x4b, TAGGED(LIFELINE)); /* mov ..., %rcx */
    EMIT(assembler, 0x0f, 0xb6, 0x09);                   /* movzbl (%rcx), %ecx */
    EMIT(assembler, 0xe3, (uint8_t)BACK_TO_DECLINED);    /* jrcxz */
    emit_way_in(assembler, STAGE_SYSCALL, syscall + SYSCALL_LENGTH);
}

static void emit_approach(struct assembler *assembler, const struct detoured_code *code)
{
    size_t end = code->size - SYSCALL_LENGTH;
    struct decoded decoded;

    for (size_t at = 0; at < end; at += decoded.instruction.length) {
        if (!decode(abis, code->bytes + at, end - at, &decoded) || !can_move(&decoded)) {
            assembler->has_failed = true;
            return;
        }
        mark(assembler, POSITION_COPY, code->address + at);
        emit_copy(assembler, &decoded, code->bytes + at,
                  code->address + at + decoded.instruction.length);
    }
    emit_syscall(assembler, code->address + end);
}

/* The program's own return address is pushed, never one of ours. */
static void emit_displaced(struct assembler *assembler, const struct detoured_code *code)
{
    struct decoded decoded;

    if (!decode(abis, code->bytes, code->size, &decoded) || !can_move(&decoded)) {
        assembler->has_failed = true;
        return;
    }

    remote_addr next = code->address + decoded.instruction.length;
    bool calls = decoded.instruction.mnemonic == ZYDIS_MNEMONIC_CALL;
    mark(assembler, POSITION_PAST, code->address);
    if (calls) {
        EMIT(assembler, 0xff, 0x35); /* push ...(%rip) */
        emit_distance(assembler, assembler->trampoline->start);
        mark(assembler, POSITION_PUSHED, code->address);
    }
    emit_copy(assembler, &decoded, code->bytes, next);
    mark(assembler, POSITION_COPY, next);
    emit_jump(assembler, next);
    memcpy(assembler->bytes, &next, sizeof next);
}

/* The agent reads nothing from the trampoline: a load from beside running code is slow. */
static void emit_hook(struct assembler *assembler, const struct detoured_code *code)
{
    enum { OVER_DECLINED = 8 + 8 + 2 };
    struct trampoline *trampoline = assembler->trampoline;
    uint32_t key = code->hook;

    trampoline->size = trampoline_lead(code);
    mark(assembler, POSITION_DETOUR, code->address);
    EMIT(assembler, 0x48, 0x89, 0x8c, BELOW_STACK(HOOK_SAVED_RCX)); /* mov %rcx, ... */
    EMIT(assembler, 0x4c, 0x89, 0x9c, BELOW_STACK(HOOK_SAVED_R11)); /* mov %r11, ... */
    mark(assembler, POSITION_SAVED, code->address);
    emit_binding_check(assembler);
    EMIT(assembler, 0xe3, OVER_DECLINED);                           /* jrcxz */
    EMIT(assembler, 0x48, 0x8b, 0x8c, BELOW_STACK(HOOK_SAVED_RCX)); /* mov ..., %rcx */
    EMIT(assembler, 0x4c, 0x8b, 0x9c, BELOW_STACK(HOOK_SAVED_R11)); /* mov ..., %r11 */
    assembler->has_failed |= here(assembler) != trampoline->entry + HOOK_DECLINED;
    EMIT(assembler, BREAKPOINT);

    /* A thread stands here only after the breakpoint, as the jump above skips it. */
    mark(assembler, POSITION_TRAPPED, code->address);
    EMIT(assembler, BREAKPOINT);
    mark(assembler, POSITION_SAVED, code->address);
    EMIT(assembler, 0x41, 0xc7, 0x43, TAGGED(STAGE) + sizeof key); /* movl $key, ... */
    emit(assembler, &key, sizeof key);
    emit_way_in(assembler, STAGE_HOOK, trampoline->entry);
    assembler->has_failed |= here(assembler) != trampoline->entry + HOOK_ACCEPTED;
    emit_displaced(assembler, code);
}

size_t trampoline_lead(const struct detoured_code *code)
{
    return code->hook ? sizeof(remote_addr) : 0;
}

bool trampoline_build(struct trampoline *trampoline, uint8_t bytes[MAX_TRAMPOLINE],
                      const struct detoured_code *code, remote_addr start)
{
    struct assembler assembler = {trampoline, bytes};

    *trampoline = (struct trampoline){.start = start, .entry = start + trampoline_lead(code)};
    if (code->hook)
        emit_hook(&assembler, code);
    else
        emit_approach(&assembler, code);
    return !assembler.has_failed;
}

/* Whether a jump fits at the entry: the function never lands inside it, and whatever it would cover
 * beyond the function is padding. */
static bool has_room_for_jump(const struct text *text, size_t function_size)
{
    struct decoded decoded;

    for (size_t at = 0; at < MAX(function_size, JUMP_LENGTH); at += decoded.instruction.length) {
        const ZydisDecodedInstruction *facts = &decoded.instruction;
        if (!decode(abis, text->bytes + at, text->size - at, &decoded))
            return at >= JUMP_LENGTH;

        uint64_t target = at + facts->length + facts->raw.imm[0].value.u;
        if (facts->raw.imm[0].is_relative && target > 0 && target < JUMP_LENGTH)
            return false;
        if (at >= function_size && facts->mnemonic != ZYDIS_MNEMONIC_NOP &&
            facts->mnemonic != ZYDIS_MNEMONIC_INT3)
            return false;
    }
    return true;
}

bool trampoline_move_prologue(struct trampoline *trampoline, uint8_t bytes[MAX_TRAMPOLINE],
                              const struct text *text, size_t function_size, remote_addr start)
{
    struct assembler assembler = {trampoline, bytes};
    struct decoded decoded;

    *trampoline = (struct trampoline){start, start + sizeof(remote_addr), sizeof(remote_addr)};
    if (!has_room_for_jump(text, function_size))
        return false;
    for (size_t at = 0, next; decode(abis, text->bytes + at, text->size - at, &decoded);
         at = next) {
        next = at + decoded.instruction.length;
        if (next >= MIN(JUMP_LENGTH, function_size)) {
            emit_displaced(&assembler, &(struct detoured_code){text->address + at, text->bytes + at,
                                                               next - at});
            return !assembler.has_failed;
        }
        if (!can_move(&decoded) || decoded.instruction.mnemonic == ZYDIS_MNEMONIC_CALL)
            return false;
        emit_copy(&assembler, &decoded, text->bytes + at, text->address + next);
    }
    return false;
}

void trampoline_unsave(pid_t tid, struct registers *registers)
{
    uint64_t *words = registers->words;

    words[RCX] = memory_read_word(tid, words[RSP] + (uint64_t)HOOK_SAVED_RCX, sizeof *words);
    words[R11] = memory_read_word(tid, words[RSP] + (uint64_t)HOOK_SAVED_R11, sizeof *words);
}

enum position trampoline_take_out(const struct trampoline *trampoline, pid_t tid,
                                  struct registers *registers)
{
    const struct landing_point *point = trampoline->points + trampoline->point_count - 1;

    while (point > trampoline->points && trampoline->start + point->offset > registers->words[RIP])
        point--;
    registers->words[RIP] = point->address;
    if (point->position == POSITION_SAVED)
        trampoline_unsave(tid, registers);
    else if (point->position == POSITION_TRAPPED)
        registers->words[RIP] += arch_breakpoint.length;
    else if (point->position == POSITION_PUSHED)
        registers->words[RSP] += sizeof(remote_addr);
    return point->position;
}

size_t instruction_length(const uint8_t *bytes, size_t size)
{
    struct decoded decoded;

    return decode(abis, bytes, size, &decoded) ? decoded.instruction.length : 0;
}

static bool falls_through(const struct decoded *decoded)
{
    ZydisInstructionCategory category = decoded->instruction.meta.category;

    return can_move(decoded) && category != ZYDIS_CATEGORY_CALL && category != ZYDIS_CATEGORY_RET &&
           category != ZYDIS_CATEGORY_UNCOND_BR;
}

static void add_step(struct approach *approach, remote_addr address, size_t length)
{
    approach->count = MIN(approach->count + 1, MAX_APPROACH);
    memmove(approach->steps + 1, approach->steps, (approach->count - 1) * sizeof *approach->steps);
    approach->steps[0].address = address;
    approach->steps[0].length = length;
}

struct approach approach_find(const struct text *function, remote_addr syscall)
{
    struct approach approach = {0};
    struct decoded decoded;
    remote_addr last_join = 0;
    bool is_found = false;

    for (size_t at = 0;
         at < function->size && decode(abis, function->bytes + at, function->size - at, &decoded);
         at += decoded.instruction.length) {
        const ZydisDecodedInstruction *facts = &decoded.instruction;
        remote_addr address = function->address + at;
        remote_addr target = address + facts->length + facts->raw.imm[0].value.u;

        if (facts->raw.imm[0].is_relative && target < syscall)
            last_join = MAX(last_join, target);
        is_found |= address == syscall && facts->mnemonic == ZYDIS_MNEMONIC_SYSCALL;
        if (address < syscall && falls_through(&decoded) && syscall - address <= MAX_APPROACH_BYTES)
            add_step(&approach, address, facts->length);
        else if (address < syscall)
            approach.count = 0;
    }
    approach.count *= is_found;
    while (approach.always_run < approach.count &&
           approach.steps[approach.always_run].address >= last_join)
        approach.always_run++;
    return approach;
}
