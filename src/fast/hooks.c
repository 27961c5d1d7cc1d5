/* Replaces the breakpoints of library calls by jumps into the agent, once they are hit often.
 *
 * The agent records a call only from a place that the probes have seen call before, so its return
 * address has a breakpoint already. That becomes a jump in its turn. */
#include "fast/state.h"

#include "proc/maps.h"

enum { MAX_CALLERS = CALLER_SLOTS / 2 };

static struct host *host_of(struct shortcut *shortcut)
{
    return CONTAINER_OF(shortcut, struct host, shortcut);
}

static struct hook *hook_of(const struct host *host, const struct detour *detour)
{
    return (struct hook *)((uint8_t *)host->control + detour->hook);
}

static struct detour *applied_hook(const struct host *host, remote_addr address)
{
    struct detour *detour = detour_find(host, address);

    return detour && detour->hook && detour->is_applied ? detour : NULL;
}

static void forget_callers(struct host *host)
{
    for (size_t slot = 0; host->callers.count > 0 && slot < CALLER_SLOTS; slot++)
        __atomic_store_n(&host->control->callers[slot], 0, __ATOMIC_RELAXED);
    map_free(&host->callers);
    host->callers = (struct map){0};
}

static void teach_caller(struct host *host, const struct detour *detour, const struct hit *hit,
                         struct instructions instructions)
{
    struct known_caller caller = {hit->return_address, detour->hook, instructions};
    uint32_t slot = caller_slot(caller.hook, caller.return_address);
    uint64_t key = caller.return_address ^ (uint64_t)caller.hook << 40;
    control_offset *table = host->control->callers;

    if (map_get(&host->callers, key) || host->callers.count == MAX_CALLERS)
        return;
    map_put(&host->callers, key, host);
    for (size_t tried = 0; table[slot] != 0 && tried < MAX_CALLERS; tried++)
        slot = (slot + 1) % CALLER_SLOTS;
    __atomic_store_n(&table[slot], control_add(host, &caller, sizeof caller), __ATOMIC_RELEASE);
}

static struct detour *new_hook(struct host *host, struct task *task, remote_addr address)
{
    uint8_t bytes[MAX_INSTRUCTION_LENGTH];
    size_t size = detours_read(host, address, bytes, sizeof bytes);

    probes_hide(task, address, bytes, size);

    struct detoured_code code = {address, bytes, instruction_length(bytes, size),
                                 control_add(host, &(struct hook){address}, sizeof(struct hook))};
    if (code.size == 0 || code.hook == 0)
        return NULL;
    return detour_new(host, task, &code, code.size, false)
               ?: detour_new(host, task, &code, code.size, true);
}

/* Other code may have been loaded there since, and the breakpoint hides its first byte. */
static struct detour *former_hook(const struct host *host, const struct task *task,
                                  remote_addr address)
{
    struct detour *detour = detour_find(host, address);
    uint8_t opcode = 0;

    probes_hide(task, address, &opcode, sizeof opcode);
    return detour && detour->opcode == opcode ? detour : NULL;
}

/* A fork would copy a half-written jump. */
static bool is_forking(const struct host *host)
{
    vector_each(runner, &host->runners)
        if ((*runner)->task->creating)
            return true;
    return false;
}

static enum hook_kind kind_for(const struct host *host, const struct hit *hit)
{
    if (hit->allocator != ALLOCATOR_NONE)
        return HOOK_ALLOCATOR;
    if (hit->is_allocator_return)
        return HOOK_ALLOCATOR_RETURN;
    if (hit->is_entry)
        return HOOK_ENTRY;
    return map_get(&host->capturing_returns, hit->address) ? HOOK_CAPTURING_RETURN : HOOK_RETURN;
}

static bool apply_for(struct host *host, struct detour *detour, const struct hit *hit)
{
    if (!detour || !detour->hook)
        return false;
    hook_of(host, detour)->allocator = hit->allocator;
    hook_of(host, detour)->kind = kind_for(host, hit);
    return detour_apply(host, detour);
}

/* The program could change such code under a jump, with no call that would tell us. */
static bool is_writable(const struct task *task, remote_addr address)
{
    auto_maps struct maps maps = maps_read_around(task->thread.tid, address);
    const struct mapping *code = maps_find(&maps, address);

    return !code || code->writable || code->shared;
}

static void replace_breakpoint(struct host *host, struct task *task, const struct hit *hit)
{
    if (!host_count_visit(host, hit->address) || is_forking(host) ||
        is_writable(task, hit->address))
        return;
    host->control->errno_offset = probes_errno_offset(task);
    if (!apply_for(host, former_hook(host, task, hit->address), hit))
        apply_for(host, new_hook(host, task, hit->address), hit);
}

/* The agent must not let the return of this call, whose entry it has not seen, go by uncaptured. */
static void await_return(struct runner *runner, const struct hit *hit, bool must_stop)
{
    struct host *host = runner->host;
    control_offset plan = must_stop ? PLAN_STOP : 0;

    if (must_stop && !map_get(&host->capturing_returns, hit->return_address)) {
        const struct detour *detour = applied_hook(host, hit->return_address);
        map_put(&host->capturing_returns, hit->return_address, host);
        if (detour && hook_of(host, detour)->kind == HOOK_RETURN)
            hook_of(host, detour)->kind = HOOK_CAPTURING_RETURN;
    }

    struct pending_call *pending =
        runner->place.lane
            ? pending_claim(runner->place.lane, hit->stack_pointer, hit->return_address, plan)
            : NULL;
    if (pending)
        pending->exit_plan = plan;
}

static void on_return(const struct runner *runner, const struct hit *hit)
{
    remote_addr stack_pointer = hit->stack_pointer - abis->word_size;
    struct pending_call *pending =
        runner->place.lane ? pending_slot(runner->place.lane, stack_pointer) : NULL;

    if (pending && pending->stack_pointer == stack_pointer)
        pending->stack_pointer = 0;
}

static void on_entry(struct runner *runner, const struct hit *hit)
{
    struct host *host = runner->host;
    bool stops = hit->needs_stops || runner->fast->options.functions_stop;
    const struct detour *detour = applied_hook(host, hit->address);

    if (hit->is_wanted) {
        runner->fast->counts.stopped++;
        await_return(runner, hit, stops || treatment_captures_return(runner->fast, hit->desc));
    }
    if (hit->in_go && !host->runs_go) {
        host->runs_go = true;
        treatment_forget_syscalls(host);
    }
    if (detour && !hit->is_wanted)
        teach_caller(host, detour, hit, (struct instructions){.treatment = TREATMENT_PASS});
    else if (detour && !stops)
        teach_caller(host, detour, hit, treatment_of_function(host, hit->desc));
}

static void on_hit(struct shortcut *shortcut, struct task *task, const struct hit *hit)
{
    struct host *host = host_of(shortcut);
    struct runner *runner = runner_of(task);

    if (runner->host != host || host->state == HOST_UNFIT)
        return;
    host->stops += host->state == HOST_COLD;
    runner->streak = 0;
    if (host->state == HOST_INSTALLED && runner->is_fit && hit->is_replaceable &&
        !applied_hook(host, hit->address))
        replace_breakpoint(host, task, hit);
    if (host->state == HOST_INSTALLED && hit->lesson_count > 0)
        allocations_teach(host, hit);
    if (hit->is_return)
        on_return(runner, hit);
    if (hit->is_entry)
        on_entry(runner, hit);
}

static void retire(struct host *host, struct detour *detour)
{
    writing_remove_now(host, detour);
    map_remove(&host->visits, detour->address);
    if (!detour->hook)
        return;
    if (hook_of(host, detour)->kind == HOOK_ENTRY)
        forget_callers(host);
    hook_of(host, detour)->kind = HOOK_IDLE;
}

void hooks_make_way(struct host *host, remote_addr address, size_t size)
{
    for (struct detour *detour; (detour = detour_overlapping(host, address, size));)
        retire(host, detour);
}

static void make_way(struct shortcut *shortcut, remote_addr address)
{
    hooks_make_way(host_of(shortcut), address, arch_breakpoint.length);
}

static void object_unloaded(struct shortcut *shortcut)
{
    struct host *host = host_of(shortcut);

    detours_check(host);
    allocations_forget(host);
    forget_callers(host);
    map_free(&host->visits);
    host->visits = (struct map){0};
}

static void hide(struct shortcut *shortcut, remote_addr address, uint8_t *bytes, size_t size)
{
    detours_hide(host_of(shortcut), address, bytes, size);
}

static void change_sample_count(struct shortcut *shortcut, remote_addr address, int change)
{
    allocations_count_sample(host_of(shortcut), address, change);
}

void hooks_init(struct host *host)
{
    host->shortcut =
        (struct shortcut){on_hit, make_way, object_unloaded, hide, change_sample_count};
}
