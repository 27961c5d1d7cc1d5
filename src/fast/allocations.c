/* The tracer's side of recording an allocator's calls, with their stacks. */
#include "fast/state.h"

void allocations_install(struct host *host, const struct task *task)
{
    const struct sample_counts *counts = probes_sample_counts(task);

    if (counts)
        host->control->allocations.counts = *counts;
}

void allocations_bind(const struct runner *runner)
{
    const struct allocation_gate *gate = probes_allocation_gate(runner->task);
    const struct allocator_call *awaited = probes_awaited_allocation(runner->task);
    struct heap_lane *lane = &runner->place.lane->allocations;

    if (!gate)
        return;
    *lane = (struct heap_lane){.gate = *gate};
    if (awaited) {
        lane->awaited = awaited->stack_pointer;
        lane->out_call = awaited->out != 0 ? awaited->stack_pointer : 0;
        lane->out = awaited->out;
    }
}

void allocations_unbind(const struct runner *runner)
{
    struct allocation_gate *gate = probes_allocation_gate(runner->task);
    const struct allocation_gate *shared = &runner->place.lane->allocations.gate;

    if (gate) {
        gate->random = shared->random;
        gate->previous = shared->previous;
    }
}

void allocations_forget(struct host *host)
{
    for (size_t slot = 0; host->known_returns > 0 && slot < STRIDE_SLOTS; slot++)
        __atomic_store_n(&host->control->allocations.returns[slot].address, 0, __ATOMIC_RELAXED);
    host->known_returns = 0;
}

void allocations_teach(struct host *host, const struct hit *hit)
{
    if (host->known_returns > STRIDE_SLOTS / 2)
        allocations_forget(host);
    for (const struct lesson *lesson = hit->lessons; lesson < hit->lessons + hit->lesson_count;
         lesson++) {
        struct known_return *known =
            known_return_slot(&host->control->allocations, lesson->address);
        bool is_watched = lesson->address == hit->watched_return;

        if (known->address == lesson->address) {
            known->is_watched |= is_watched;
        } else if (lesson->stride.kind != STRIDE_NONE) {
            *known = (struct known_return){0, lesson->stride.distance,
                                           lesson->stride.saved_frame_pointer, lesson->stride.kind,
                                           is_watched};
            __atomic_store_n(&known->address, lesson->address, __ATOMIC_RELEASE);
            host->known_returns++;
        }
    }
}

void allocations_count_sample(struct host *host, remote_addr address, int change)
{
    if (host->control)
        __atomic_fetch_add(sample_count(&host->control->allocations.counts, address), change,
                           __ATOMIC_RELAXED);
}

bool allocations_replay_call(struct runner *runner, const struct allocator_record *record)
{
    const struct allocator_call *call = &record->call;

    if (call->depth == 0 || call->depth > MAX_CALLERS_KEPT || call->allocator == ALLOCATOR_NONE ||
        call->allocator > ALLOCATOR_MUNMAP ||
        record->record.size != sizeof record->record + allocator_call_size(call->depth))
        return false;
    runner->fast->counts.recorded++;
    probes_replay_allocator_call(runner->task, call);
    return true;
}

bool allocations_replay_end(struct runner *runner, const struct allocator_end_record *record)
{
    const struct allocation_gate *gate = probes_allocation_gate(runner->task);

    probes_replay_allocator_return(runner->task, record->stack_pointer, record->result);
    if (gate && gate->interval != 0)
        allocations_count_sample(runner->host, record->result, -1);
    return true;
}
