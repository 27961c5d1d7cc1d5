/* Gives a detour to each syscall instruction that is used often. */
#include "fast/state.h"

enum { MAX_FUNCTION = 64 << 10, LONG_ENOUGH = 5 };

static bool has_breakpoint(const struct task *task, remote_addr start, remote_addr end)
{
    while (start < end && !probes_have_breakpoint(task, start))
        start++;
    return start < end;
}

struct site {
    struct runner *runner;
    struct text function;
    remote_addr syscall;
    struct approach approach;
};

static bool try_step(const struct site *site, size_t index, bool may_cramp_heap)
{
    struct runner *runner = site->runner;
    remote_addr address = site->approach.steps[index].address;
    struct detoured_code code = {address, site->function.bytes + (address - site->function.address),
                                 site->syscall + arch_syscall_instruction(abis).length - address};
    struct detour *detour = detour_find(runner->host, address);

    if (has_breakpoint(runner->task, address, address + code.size))
        return false;
    if (detour && !detour->hook && detour_apply(runner->host, detour))
        return true;
    detour = detour_new(runner->host, runner->task, &code, site->approach.steps[index].length,
                        may_cramp_heap);
    return detour && detour_apply(runner->host, detour);
}

/* Best is an instruction that every way to the syscall runs, and that has room for a whole jump. */
static void make_detour(const struct site *site)
{
    const struct approach *approach = &site->approach;

    for (size_t i = 0; i < approach->always_run; i++)
        if (approach->steps[i].length >= LONG_ENOUGH && try_step(site, i, false))
            return;
    for (int may_cramp_heap = false; may_cramp_heap <= true; may_cramp_heap++)
        for (size_t i = 0; i < approach->count; i++)
            if (try_step(site, i, may_cramp_heap))
                return;
}

void sites_on_dispatch(struct runner *runner, remote_addr syscall)
{
    struct host *host = runner->host;

    if (host->state != HOST_INSTALLED || !host_count_visit(host, syscall))
        return;
    detours_check(host);
    if (detour_overlapping(host, syscall, arch_syscall_instruction(abis).length) ||
        !writing_is_safe(runner))
        return;

    struct function_bounds bounds = functions_find(host, runner->task, syscall);
    size_t size = MIN(bounds.end - bounds.start, MAX_FUNCTION);
    auto_free uint8_t *bytes = xcalloc(size, 1);
    struct site site = {runner,
                        {abis, bytes, detours_read(host, bounds.start, bytes, size), bounds.start},
                        syscall};

    probes_hide(runner->task, bounds.start, bytes, site.function.size);
    site.approach = approach_find(&site.function, syscall);
    make_detour(&site);
}
