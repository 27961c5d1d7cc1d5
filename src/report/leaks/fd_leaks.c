/* --leaks=fd: the descriptors that were opened and not closed, by the stack that opened them. */
#include "event/named_calls.h"
#include "report/kinds.h"
#include "report/leaks/holding.h"

#include <inttypes.h>
#include <sys/resource.h>

enum { MAX_HOLDINGS = 256, PROCESSES_SHOWN = 3, GROUPS_SHOWN = 9 };

struct fd_leaks {
    struct report report;
    struct sites sites;
    VECTOR(struct holding *) holdings; /* the worst first */
    uint64_t holders;                  /* of which those were kept */
};

/* A process's note is its limit. */
static void learn_limit(struct observer *observer, struct model_thread *thread)
{
    struct resource_limit limit;

    if (source_typed_fact(thread->source, FACT_LIMIT, RLIMIT_NOFILE, &limit, sizeof limit))
        NOTE(observer, thread->process) = (void *)(uintptr_t)limit.soft;
}

/* A descriptor's note is its site. To replace a standard stream is not to leak one. */
static void descriptor_opened(struct observer *observer, struct model_thread *thread,
                              struct descriptor *descriptor, struct model_call *call)
{
    struct fd_leaks *leaks = REPORT_OF(struct fd_leaks, observer);

    if (descriptor->number <= STDERR_FILENO ||
        (descriptor->origin != DESCRIPTOR_OPENED && descriptor->origin != DESCRIPTOR_UNSEEN))
        return;

    struct site *site = sites_find(&leaks->sites, call ? call->call->stack : NULL);
    site->users++;
    NOTE(observer, descriptor) = site;
    if (!NOTE(observer, thread->process))
        learn_limit(observer, thread);
}

static void descriptor_closed(struct observer *observer, struct descriptor *descriptor)
{
    struct site *site = NOTE(observer, descriptor);

    if (!site)
        return;
    site->users--;
    if (descriptor->until != 0)
        site->longest_life = MAX(site->longest_life, descriptor->until - descriptor->since);
}

static void call_ended(struct observer *observer, struct model_call *call)
{
    if (strstr(call->call->name, "rlimit") && NOTE(observer, call->thread->process))
        learn_limit(observer, call->thread);
}

static void thread_ended(struct observer *observer, struct model_thread *thread)
{
    if (thread->process->thread_count == 1 && !thread->process->has_exited)
        learn_limit(observer, thread);
}

static int worst_first(const void *left, const void *right)
{
    const struct holding *a = *(struct holding *const *)left, *b = *(struct holding *const *)right;

    return COMPARE(b->growing, a->growing)
               ?: COMPARE(b->older.total > 0, a->older.total > 0)
                      ?: COMPARE(b->unclosed, a->unclosed) ?: COMPARE(a->pid, b->pid);
}

static void process_ended(struct observer *observer, struct process *process)
{
    struct fd_leaks *leaks = REPORT_OF(struct fd_leaks, observer);
    struct holding *holding =
        holding_new(process, observer->slot, (uintptr_t)NOTE(observer, process));

    if (holding->unclosed == 0 && holding->older.total == 0) {
        holding_free(holding);
        return;
    }
    leaks->holders++;
    vector_push(&leaks->holdings, holding);
    vector_sort(&leaks->holdings, worst_first);
    if (leaks->holdings.count > MAX_HOLDINGS)
        holding_free(leaks->holdings.items[--leaks->holdings.count]);
}

static void add_text(struct buffer *out, const struct fd_leaks *leaks)
{
    bool whole = leaks->report.context->verbose;
    size_t shown = MIN(leaks->holdings.count, whole ? MAX_HOLDINGS : PROCESSES_SHOWN);

    if (shown == 0)
        buffer_add(out, "Every descriptor that was opened was closed.\n");
    else if (leaks->holdings.items[0]->growing == 0)
        buffer_add(out, "No group of descriptors kept growing.\n");
    for (size_t i = 0; i < shown; i++)
        holding_add_text(out, leaks->holdings.items[i],
                         whole ? INT32_MAX
                               : GROUPS_SHOWN / (i > 0 ? PROCESSES_SHOWN : MIN(shown, 2)));
    if (leaks->holders > shown)
        buffer_add_format(out, "%" PRIu64 " more left some open%s.\n", leaks->holders - shown,
                          whole ? "" : "; -v lists those processes");
}

static void declare(struct report_needs *needs, const void *settings UNUSED)
{
    needs->model.sockets = true;
    model_add_opening_calls(&needs->stacks);
    syscall_set_add_names(&needs->model.calls, "setrlimit prlimit64");
}

static void finish(struct report *report)
{
    struct fd_leaks *leaks = REPORT_OF(struct fd_leaks, report);
    auto_buffer struct buffer out = {0};

    if (!report->context->json)
        add_text(&out, leaks);
    vector_each(holding, &leaks->holdings) {
        if (report->context->json)
            holding_add_json(&out, *holding);
        holding_free(*holding);
    }
    report_write(report, &out);
    vector_free(&leaks->holdings);
    sites_free(&leaks->sites);
}

const struct report_kind fd_leaks_report = {
    .size = sizeof(struct fd_leaks),
    .on = {.descriptor_opened = descriptor_opened,
           .descriptor_closed = descriptor_closed,
           .call_ended = call_ended,
           .thread_ended = thread_ended,
           .process_ended = process_ended},
    .declare = declare,
    .finish = finish,
};
