/* Plans the reading of bytes: from memory, from what was copied at entry, and from registers. */
#include "desc/arithmetic.h"
#include "fast/plan/planner.h"

enum {
    WORD = sizeof(uint64_t),
    REGISTER_BYTES = CAPTURE_ARGUMENTS * WORD,
};

struct site site_of_arguments(void)
{
    return (struct site){.kind = IN_ARGUMENTS, .size = (size_t)MAX_ARGUMENT_WORDS * WORD};
}

struct site site_of_number(struct planner *planner, struct operand number, enum phase phase)
{
    struct operand bytes = number.is_open ? number : in_register(register_of(planner, number));

    return (struct site){.phase = phase, .kind = IN_REGISTER, .bytes = bytes, .size = WORD};
}

struct site site_of_stack_arguments(void)
{
    return site_at(plus(in_register(REGISTER_STACK_POINTER), CAPTURE_STACK_ARGUMENTS), PHASE_ENTRY);
}

struct site site_offset(struct site site, size_t offset)
{
    site.address.number += offset;
    site.bytes.number += offset;
    site.size -= MIN(offset, site.size);
    return site;
}

static size_t most_bytes(struct operand size, size_t limit)
{
    return is_constant(size) ? MIN(size.number, limit) : limit;
}

static void emit_copy(struct planner *planner, enum step_op op, uint8_t to, struct site site,
                      struct operand size, size_t most)
{
    if (site.kind != IN_MEMORY) {
        emit_bare(planner, STEP_GIVE_UP);
        return;
    }
    if (is_constant(size) || size.is_open)
        size = constant(UINT64_MAX);
    emit(planner, op, to, size, site.address, (uint32_t)MIN(most, UINT32_MAX));
}

struct site site_load(struct planner *planner, struct site site, struct operand size, size_t limit)
{
    size_t most = most_bytes(size, limit);

    if (most == 0 || (is_constant(size) && most <= site.size))
        return site;

    if (site.phase != planner->phase && planner->is_function)
        return (struct site){site.phase, IN_PAST, site.address, constant(0), most};

    uint8_t bounds = registers_new(planner, 2);
    emit_copy(planner, site.phase == planner->phase ? STEP_COPY : STEP_RECALL, bounds, site, size,
              most);
    site.bytes = in_register(bounds);
    site.end = bounds + 1;
    site.size = most;
    site.may_be_short = !is_constant(size);
    return site;
}

struct site site_load_all(struct planner *planner, struct site site, size_t size)
{
    return site_load(planner, site, constant(size), size);
}

void site_capture(struct planner *planner, struct site site, struct operand size, size_t limit,
                  bool is_string)
{
    size_t most = most_bytes(size, limit);

    if (site.phase == planner->phase && most > site.size)
        emit_copy(planner, is_string ? STEP_COPY_STRING : STEP_COPY, registers_new(planner, 2),
                  site, size, most);
}

struct operand plan_cast(struct planner *planner, struct operand value, size_t size,
                         uint32_t traits)
{
    bool is_signed = traits & TYPE_SIGNED;

    if (value.is_open || size == 0 || size >= WORD) {
        value.is_unsigned = !is_signed;
        return value;
    }
    if (is_constant(value))
        return constant(extend(value.number, size, is_signed));
    return emit_value(planner, is_signed ? STEP_SIGN_EXTEND : STEP_ZERO_EXTEND, constant(0), value,
                      (uint32_t)size);
}

/* The bits above `size` bytes may be anything. */
static struct operand register_bits(struct planner *planner, struct site site, size_t size)
{
    size_t offset = site.bytes.number;
    struct operand word = in_register(site.bytes.base + offset / WORD);

    if (offset % WORD + size > WORD)
        emit_bare(planner, STEP_GIVE_UP);
    if (offset % WORD == 0)
        return word;
    return emit_value(planner, STEP_SHIFT_RIGHT, word, constant(8 * (offset % WORD)), 0);
}

struct operand site_integer(struct planner *planner, struct site site, size_t size, uint32_t traits)
{
    size = MIN(size, WORD);
    if (site.bytes.is_open)
        return site.bytes;
    if (site.size == 0 || size == 0)
        return constant(0);
    if (site.kind == IN_ARGUMENTS && site.bytes.number >= REGISTER_BYTES)
        site = site_load_all(
            planner, site_offset(site_of_stack_arguments(), site.bytes.number - REGISTER_BYTES),
            size);

    /* Unlike STEP_GIVE_UP, this is dropped if nothing comes of the value. */
    if (site.kind == IN_PAST) {
        emit(planner, STEP_REQUIRE_AT_MOST, 0, constant(UINT64_MAX), constant(0), 0);
        return in_register(REGISTER_RESULT);
    }

    bool is_clean = site.kind == IN_MEMORY;
    struct operand bits = is_clean ? emit_value(planner, STEP_LOAD, in_register(site.end),
                                                site.bytes, (uint32_t)MIN(size, site.size))
                                   : register_bits(planner, site, size);
    if (traits & TYPE_BIG_ENDIAN)
        bits = emit_value(planner, STEP_SWAP_BYTES, constant(0), bits, (uint32_t)size);
    if (is_clean && size < WORD && !(traits & TYPE_SIGNED))
        return bits;
    return plan_cast(planner, bits, size, traits);
}
