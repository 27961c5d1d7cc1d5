/* The life of an address space. */
#include "fast/state.h"

#include "proc/memory.h"

enum {
    WARM_AFTER = 48, /* stops, which take about as long as installing the agent does */
    MAX_PLACES = 1 << 16,
};

struct host *host_new(struct fast *fast, const struct task *task)
{
    struct host *host = NEW(struct host);

    *host = (struct host){.fast = fast,
                          .references = 1,
                          .pid = task->thread.pid,
                          .memory = memory_open(task->thread.tid),
                          .changes = 1,
                          .shared = -1};
    hooks_init(host);
    return host;
}

struct host *host_share(struct host *host)
{
    if (host)
        host->references++;
    return host;
}

void host_release(struct host *host)
{
    if (!host || --host->references > 0)
        return;
    install_release(host);
    vector_each(detour, &host->detours)
        free(*detour);
    vector_free(&host->detours);
    vector_free(&host->areas);
    vector_free(&host->runners);
    map_free(&host->sleepers);
    map_each(struct instructions, instructions, &host->plans)
        free(instructions);
    map_free(&host->plans);
    map_free(&host->visits);
    map_free(&host->callers);
    map_free(&host->capturing_returns);
    cleanup_close(&host->memory);
    free(host);
}

/* The kernel may have copied the parent's memory just before or after a detour came or went. */
void host_disown(struct host *child, const struct host *parent)
{
    vector_each(detour, &parent->detours) {
        struct detour copy = **detour;
        copy.is_applied = true;
        detour_remove(child, &copy);
    }
    vector_each(area, &parent->areas)
        vector_push(&child->areas, *area);
    child->keeps_areas |= parent->keeps_areas;
    child->has_leftovers = child->areas.count > 0;
}

void host_refuse(struct host *host, const struct task *task, const char *reason)
{
    auto_buffer struct buffer name = {0};

    if (host->state == HOST_COLD)
        host->state = HOST_UNFIT;
    if (!host->fast->options.is_implied && !task_was_killed(task) &&
        proc_read_comm(host->pid, &name))
        engine_notice(task->engine, "--fast: %s is traced the ordinary way: %s", buffer_text(&name),
                      reason);
}

bool host_is_warm(const struct host *host)
{
    return host->state == HOST_INSTALLED || (host->state == HOST_COLD && host->stops >= WARM_AFTER);
}

bool host_count_visit(struct host *host, remote_addr address)
{
    uintptr_t count = (uintptr_t)map_get(&host->visits, address) + 1;

    if (count == 1 && host->visits.count == MAX_PLACES)
        return false;
    map_put(&host->visits, address, (void *)count);
    return count >= 4 && (count & (count - 1)) == 0;
}
