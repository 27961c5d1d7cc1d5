#include "probe/step.h"

#include "desc/lookup.h"
#include "proc/memory.h"
#include "proc/room.h"

#include <errno.h>
#include <sys/mman.h>

enum { AREA_SIZE = 64 << 10 };

static bool map_area(struct space *space, struct task *task, remote_addr near)
{
    enum { ATTEMPTS = 5 }; /* another thread may take the gap first */
    const char *name = abi_syscall_by_name(space->abi, "mmap2") ? "mmap2" : "mmap";
    uint64_t reach = arch_slot_reach - 2 * (uint64_t)AREA_SIZE;
    struct room_request request = {near - MIN(near, reach), near + reach, AREA_SIZE};

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        remote_addr area = room_find(task->thread.tid, request).start;
        const uint64_t arguments[SYSCALL_ARGUMENTS] = {
            area, AREA_SIZE, PROT_READ | PROT_EXEC,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, UINT64_MAX};
        int64_t result = area ? task_run_syscall(task, space->abi, name, arguments) : -ENOMEM;

        if (result == -EEXIST)
            continue;
        if (result < 0)
            return false;
        vector_push(&space->areas, area);
        for (size_t offset = AREA_SIZE; offset > 0; offset -= SLOT_SIZE)
            vector_push(&space->free_slots, area + offset - SLOT_SIZE);
        return true;
    }
    return false;
}

static remote_addr take_free_slot(struct space *space, remote_addr near)
{
    for (size_t i = space->free_slots.count; i-- > 0;) {
        remote_addr slot = space->free_slots.items[i];
        if (distance(slot, near) < arch_slot_reach) {
            vector_remove(&space->free_slots, i);
            return slot;
        }
    }
    return 0;
}

static remote_addr take_slot(struct space *space, struct task *task, struct displaced *displaced)
{
    remote_addr address = displaced->instruction.address;
    struct object *object = space_object_at(space, address);

    displaced->in_slack = object && object->slack + SLOT_SIZE <= object->slack_end;
    if (displaced->in_slack) {
        object->slack += SLOT_SIZE;
        return object->slack - SLOT_SIZE;
    }
    return take_free_slot(space, address)
               ?: (map_area(space, task, address) ? take_free_slot(space, address) : 0);
}

static bool fill_slot(struct space *space, struct task *task, struct breakpoint *breakpoint)
{
    struct displaced *displaced = breakpoint->displaced;
    remote_addr slot = take_slot(space, task, displaced);
    struct code code =
        slot ? instruction_displace(&displaced->instruction, slot) : (struct code){0};

    if (code.length == 0 ||
        memory_peek(space->memory, slot, displaced->slot_original, SLOT_SIZE) != SLOT_SIZE ||
        !memory_poke(space->memory, slot, code.bytes, code.length))
        return false;
    displaced->slot = slot;
    breakpoint->changed_at = ++space->changes;
    map_put(&space->slots, slot, breakpoint);
    return true;
}

/* Not when the breakpoint is planted: the loader may still have to relocate the instruction. */
static bool decode_replaced(const struct space *space, struct breakpoint *breakpoint)
{
    struct instruction instruction = {
        .abi = space->abi,
        .address = breakpoint->address,
        .code = space_read_code(space, breakpoint->address, MAX_INSTRUCTION_LENGTH)};

    if (!instruction_decode(&instruction))
        return false;
    breakpoint->displaced = NEW(struct displaced);
    breakpoint->displaced->instruction = instruction;
    return true;
}

bool step_past(struct space *space, struct task *task, struct breakpoint *breakpoint,
               struct registers *registers)
{
    registers_set_pc(registers, breakpoint->address);
    if (!breakpoint->planted)
        return true;
    if (breakpoint->displaced || decode_replaced(space, breakpoint)) {
        const struct displaced *displaced = breakpoint->displaced;

        if (displaced->instruction.is_emulated &&
            instruction_emulate(&displaced->instruction, task->thread.tid, registers))
            return true;
        if (displaced->slot || fill_slot(space, task, breakpoint)) {
            registers_set_pc(registers, displaced->slot);
            return true;
        }
    }
    if (task_was_killed(task))
        return true;
    breakpoint_lift(space, breakpoint);
    return false;
}

enum slot_position step_out_of_slot(const struct space *space, struct registers *registers)
{
    remote_addr pc = registers_pc(registers), offset = pc % SLOT_SIZE;
    const struct breakpoint *breakpoint = map_get(&space->slots, pc - offset);

    if (!breakpoint)
        return NOT_IN_SLOT;
    registers_set_pc(registers, breakpoint->address + offset);
    return offset == 0 ? BEFORE_INSTRUCTION : AFTER_INSTRUCTION;
}

void step_release_slots(struct space *space, struct task *parked)
{
    map_each(struct breakpoint, breakpoint, &space->slots) {
        struct displaced *displaced = breakpoint->displaced;
        if (displaced->in_slack && displaced->slot && !displaced->released)
            memory_poke(space->memory, displaced->slot, displaced->slot_original, SLOT_SIZE);
        displaced->released = true;
    }
    if (!parked)
        return;
    vector_each(area, &space->areas)
        task_run_syscall(parked, space->abi, "munmap", ARGUMENTS(*area, AREA_SIZE));
    space->areas.count = space->free_slots.count = 0;
}
