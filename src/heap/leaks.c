/* --leaks=heap: the blocks that are live at the end, as lost, growing or steady. */
#include "heap/reports.h"
#include "heap/verdict.h"
#include "inspect/live.h"
#include "report/wording.h"

#include <inttypes.h>

enum { MAX_VERDICTS = 256, PROCESSES_SHOWN = 3 };

struct heap_leaks {
    struct report report;
    struct heap_listener listener;
    struct unwinder *unwinder;
    VECTOR(struct heap_verdict *) verdicts; /* the worst first */
    uint64_t judged, leaking;               /* processes */
    struct map awaited;                     /* the pids of heaps that have not been judged */
};

static struct heap_leaks *leaks_of(struct heap_listener *listener)
{
    return CONTAINER_OF(listener, struct heap_leaks, listener);
}

static struct tracked_heap *open_heap(struct heap_listener *listener, pid_t pid, bool is_whole)
{
    struct heap_leaks *leaks = leaks_of(listener);

    map_put(&leaks->awaited, (uint64_t)pid, (void *)(uintptr_t)pid);
    return heap_open(listener, pid, is_whole);
}

/* The child of a vfork leaves its parent's heap as it is. */
static void on_replaced(struct tracked_heap *heap, pid_t pid)
{
    if (pid == heap->pid)
        map_remove(&leaks_of(heap->listener)->awaited, (uint64_t)pid);
}

static bool is_leaking(const struct heap_verdict *verdict)
{
    return verdict->group_counts[FATE_LOST] + verdict->group_counts[FATE_GROWING] > 0;
}

static int worst_first(const void *left, const void *right)
{
    const struct heap_verdict *a = *(struct heap_verdict *const *)left;
    const struct heap_verdict *b = *(struct heap_verdict *const *)right;

    return COMPARE(b->totals[FATE_LOST].bytes + b->totals[FATE_GROWING].bytes,
                   a->totals[FATE_LOST].bytes + a->totals[FATE_GROWING].bytes)
               ?: COMPARE(b->totals[FATE_STEADY].bytes, a->totals[FATE_STEADY].bytes)
                      ?: COMPARE(a->pid, b->pid);
}

static void on_halted(struct tracked_heap *heap, pid_t tid, bool has_exited)
{
    static const size_t screenful[FATES] = {8, 5, 3}, all[FATES] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    struct heap_leaks *leaks = leaks_of(heap->listener);
    const struct report_context *context = leaks->report.context;
    const struct heap_settings *settings = leaks->report.settings;
    struct snapshot *snapshot = live_snapshot_through(heap->pid, tid);

    if (!snapshot)
        return;

    struct heap_verdict *verdict =
        verdict_new(heap, snapshot, leaks->unwinder,
                    context->json || context->verbose || settings->draw ? all : screenful);
    snapshot->close(snapshot);
    verdict->has_exited = has_exited;
    map_remove(&leaks->awaited, (uint64_t)heap->pid);
    leaks->judged++;
    leaks->leaking += is_leaking(verdict);
    vector_push(&leaks->verdicts, verdict);
    vector_sort(&leaks->verdicts, worst_first);
    if (leaks->verdicts.count > MAX_VERDICTS)
        verdict_free(leaks->verdicts.items[--leaks->verdicts.count]);
}

static struct error *start(struct report *report)
{
    struct heap_leaks *leaks = REPORT_OF(struct heap_leaks, report);
    const struct heap_settings *settings = report->settings;

    leaks->listener = heap_listener(settings->interval, settings->depth);
    leaks->listener.open = open_heap;
    leaks->listener.halted = on_halted;
    leaks->listener.replaced = on_replaced;
    leaks->unwinder = names_new_unwinder();
    settings->link->listener = &leaks->listener;
    return NULL;
}

static void add_text(struct buffer *out, const struct heap_leaks *leaks)
{
    bool is_whole = leaks->report.context->verbose;
    size_t shown = MIN(leaks->verdicts.count,
                       is_whole ? MAX_VERDICTS : MIN(MAX(leaks->leaking, 1), PROCESSES_SHOWN));
    uint64_t others = leaks->judged - shown;

    if (leaks->judged == 0 && leaks->awaited.count == 0)
        buffer_add(out, "No allocation was seen.\n");
    for (size_t i = 0; i < shown; i++)
        verdict_add_text(out, leaks->verdicts.items[i], is_whole);
    if (others > 0)
        buffer_add_format(
            out, "%" PRIu64 " more process%s, %" PRIu64 " with lost or growing blocks%s.\n", others,
            others == 1 ? "" : "es", leaks->leaking - MIN(leaks->leaking, shown),
            is_whole ? "" : "; -v lists them");
}

static void add_graph(struct buffer *out, const struct heap_leaks *leaks)
{
    static const struct flame_measure measure = {"Live heap", "inuse_space", "bytes"};
    const struct heap_settings *settings = leaks->report.settings;
    struct flame_graph *graph = flame_graph_new(measure, settings->subject);

    vector_each(verdict, &leaks->verdicts)
        verdict_draw(graph, *verdict);
    flame_graph_settle(graph);
    settings->draw(graph, out);
    flame_graph_free(graph);
}

static void finish(struct report *report)
{
    struct heap_leaks *leaks = REPORT_OF(struct heap_leaks, report);
    const struct heap_settings *settings = report->settings;
    auto_buffer struct buffer out = {0};

    map_each(const void, pid, &leaks->awaited) {
        auto_free char *text = xasprintf("the heap of process %d could not be scanned at its end",
                                         (int)(uintptr_t)pid);
        report->context->notice(report->context, text);
    }
    if (settings->draw)
        add_graph(&out, leaks);
    else if (!report->context->json)
        add_text(&out, leaks);
    vector_each(verdict, &leaks->verdicts) {
        if (report->context->json)
            verdict_add_json(&out, *verdict);
        verdict_free(*verdict);
    }
    report_write(report, &out);
    vector_free(&leaks->verdicts);
    map_free(&leaks->awaited);
    unwinder_free(leaks->unwinder);
}

const struct report_kind heap_leaks_report = {
    .size = sizeof(struct heap_leaks),
    .start = start,
    .finish = finish,
};
