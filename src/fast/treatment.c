/* Decides what the agent is to do with each call, and hands it the capture plans. */
#include "fast/state.h"

#include "base/text.h"
#include "desc/lookup.h"

/* They leave the code that made them, depend on its stack, or change what binding.c relies on. */
static const char awkward_calls[] = "execve execveat exit exit_group rt_sigreturn sigaltstack "
                                    "arch_prctl uretprobe uprobe unshare setns";

/* They change what an fd or a path stands for. A stop reports all earlier calls first. */
static const char renaming_calls[] =
    "close close_range dup2 dup3 chdir fchdir chroot pivot_root rename renameat renameat2 "
    "unlink unlinkat rmdir connect bind signalfd signalfd4";

struct known_plan {
    struct plan plan;
    bool exists;
};

control_offset control_add(struct host *host, const void *bytes, size_t size)
{
    size_t start = host->heap_used;

    if (size > CONTROL_HEAP - start)
        return 0;
    memcpy(host->control->heap + start, bytes, size);
    host->heap_used = align_up(start + size, sizeof(uint64_t));
    return (control_offset)(offsetof(struct control, heap) + start);
}

/* NULL if the call needs a stop. */
static const struct plan *find_plan(struct fast *fast, const struct call_desc *desc,
                                    bool is_function)
{
    static const struct plan nothing;

    if (!desc || !fast->options.decodes)
        return &nothing;

    struct known_plan *known = map_get(&fast->plans, (uintptr_t)desc);
    if (!known) {
        known = NEW(struct known_plan);
        known->exists = plan_make(&known->plan, desc, is_function, &fast->options.limits);
        map_put(&fast->plans, (uintptr_t)desc, known);
    }
    return known->exists ? &known->plan : NULL;
}

static bool add_steps(struct host *host, const struct buffer *steps, control_offset *offset)
{
    return steps->length == 0 || (*offset = control_add(host, steps->bytes, steps->length)) != 0;
}

static struct instructions instructions_to_record(struct host *host, const struct call_desc *desc,
                                                  bool is_function)
{
    struct instructions *known = map_get(&host->plans, (uintptr_t)desc);

    if (known)
        return *known;

    const struct plan *plan = find_plan(host->fast, desc, is_function);
    known = NEW(struct instructions);
    known->treatment = plan && add_steps(host, &plan->steps[PHASE_ENTRY], &known->entry) &&
                               add_steps(host, &plan->steps[PHASE_EXIT], &known->exit)
                           ? TREATMENT_RECORD
                           : TREATMENT_STOP;
    map_put(&host->plans, (uintptr_t)desc, known);
    return *known;
}

static struct instructions decide_syscall(const struct runner *runner, const struct call_desc *desc)
{
    const struct fast_options *options = &runner->fast->options;

    if (!desc || engine_must_see(runner->task->engine, abis, desc) ||
        is_one_of(desc->name, awkward_calls) ||
        (options->describes_fds && is_one_of(desc->name, renaming_calls)))
        return (struct instructions){.treatment = TREATMENT_STOP};
    if (!syscall_set_has(options->selected, abis, desc))
        return (struct instructions){.treatment = TREATMENT_PASS};

    /* Only a goroutine's registers tell which calls it is inside. */
    if (syscall_set_has(&options->stopping, abis, desc) || runner->host->runs_go)
        return (struct instructions){.treatment = TREATMENT_STOP};
    return instructions_to_record(runner->host, desc, false);
}

enum treatment treatment_of_syscall(struct runner *runner, uint64_t number)
{
    if (number >= SYSCALL_NUMBERS)
        return TREATMENT_STOP;

    struct instructions *shared = &runner->host->control->syscalls[number];
    if (shared->treatment == TREATMENT_UNKNOWN) {
        struct instructions decided = decide_syscall(runner, abi_syscall_by_number(abis, number));
        shared->entry = decided.entry;
        shared->exit = decided.exit;
        __atomic_store_n(&shared->treatment, decided.treatment, __ATOMIC_RELEASE);
    }
    return shared->treatment;
}

struct instructions treatment_of_function(struct host *host, const struct call_desc *desc)
{
    return instructions_to_record(host, desc, true);
}

bool treatment_captures_return(struct fast *fast, const struct call_desc *desc)
{
    const struct plan *plan = find_plan(fast, desc, true);

    return !plan || plan->steps[PHASE_EXIT].length > 0;
}

void treatment_demote(struct host *host, const struct call *call)
{
    if (call->number < SYSCALL_NUMBERS)
        host->control->syscalls[call->number].treatment = TREATMENT_STOP;
}

void treatment_forget_syscalls(struct host *host)
{
    for (size_t number = 0; host->control && number < SYSCALL_NUMBERS; number++)
        host->control->syscalls[number].treatment = TREATMENT_UNKNOWN;
}

void treatment_free(struct fast *fast)
{
    map_each(struct known_plan, known, &fast->plans) {
        plan_free(&known->plan);
        free(known);
    }
    map_free(&fast->plans);
}
