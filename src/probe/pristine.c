/* Shows a thread as it would be with no breakpoints. */
#include "probe/state.h"

#include "probe/step.h"

/* It may have been stopped just as it hit a breakpoint, before the signal could be reported. */
static void correct(const struct probed *probed, struct registers *registers)
{
    const siginfo_t unknown_signal = {0};
    const struct breakpoint *hit =
        breakpoint_find(probed->space, arch_breakpoint_address(&unknown_signal, registers));

    if (step_out_of_slot(probed->space, registers) == NOT_IN_SLOT && hit && hit->planted &&
        task_has_trap_pending(probed->task))
        registers_set_pc(registers, hit->address);
}

void probes_correct_registers(struct extension *extension, pid_t tid, struct registers *registers)
{
    map_each(const struct probed, probed,
             &CONTAINER_OF(extension, struct probes, extension)->threads)
        if (probed->task->thread.tid == tid && probed->space)
            correct(probed, registers);
}
