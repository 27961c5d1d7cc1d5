#include "inspect/hang/verdict.h"

#include "event/named_calls.h"
#include "inspect/hang/cycles.h"
#include "inspect/hang/stuck.h"

struct graph {
    struct survey *survey;
    thread_list threads;
    index_list *waiters; /* for each thread, those that wait for it */
    bool *matters;       /* it is asked about, or one that is waits for it */
};

/* With only_stuck, just the edges between threads that are. */
static index_list *find_successors(const struct graph *graph, bool only_stuck)
{
    index_list *successors = xcalloc(graph->threads.count + 1, sizeof *successors);

    vector_each(each, &graph->threads) {
        const struct surveyed_thread *thread = *each;
        if (!waits_for_parties(thread) || (only_stuck && thread->stuckness == STUCK_NOT))
            continue;
        vector_each(party, &thread->wait.parties) {
            struct surveyed_thread *room;
            thread_list others = party_threads(graph->survey, party, &room);
            vector_each(other, &others)
                if (!only_stuck || (*other)->stuckness != STUCK_NOT)
                    vector_push(&successors[thread->index], (*other)->index);
        }
    }
    return successors;
}

static void free_lists(index_list *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_free(&lists[i]);
    free(lists);
}

static void link_threads(struct graph *graph)
{
    size_t count = graph->threads.count;
    index_list *successors = find_successors(graph, false), reached = {0};

    graph->waiters = xcalloc(count + 1, sizeof *graph->waiters);
    graph->matters = xcalloc(count + 1, sizeof *graph->matters);
    for (size_t i = 0; i < count; i++) {
        vector_each(next, &successors[i])
            vector_push(&graph->waiters[*next], i);
        if ((graph->matters[i] = !graph->threads.items[i]->process->is_outsider))
            vector_push(&reached, i);
    }
    for (size_t i = 0; i < reached.count; i++)
        vector_each(next, &successors[reached.items[i]])
            if (!graph->matters[*next]) {
                graph->matters[*next] = true;
                vector_push(&reached, *next);
            }
    vector_free(&reached);
    free_lists(successors, count);
}

static void add_member(struct graph *graph, struct finding **finding, enum finding_kind kind,
                       struct surveyed_thread *thread)
{
    if (!*finding) {
        *finding = NEW(struct finding);
        (*finding)->kind = kind;
        vector_push(&graph->survey->findings, *finding);
    }
    vector_push(&(*finding)->members, thread);
    thread->finding = *finding;
}

static unsigned escapes_from(const struct graph *graph, const struct surveyed_thread *thread)
{
    unsigned escapes = thread->wait.has_timeout ? ESCAPE_BY_TIMEOUT : 0;

    vector_each(party, &thread->wait.parties) {
        struct surveyed_thread *room;
        thread_list others = party_threads(graph->survey, party, &room);
        vector_each(other, &others)
            if ((*other)->stuckness != STUCK_SURELY && (*other)->finding != thread->finding)
                escapes |= ESCAPE_BY_OTHER_THREAD;
    }
    return thread->stuckness == STUCK_SURELY ? 0 : escapes;
}

static void find_deadlocks(struct graph *graph)
{
    size_t count = graph->threads.count;
    index_list *successors = find_successors(graph, true);
    auto_free size_t *cycles = find_cycles(successors, count);
    auto_free struct finding **findings = xcalloc(count + 1, sizeof(struct finding *));

    for (size_t i = 0; i < count; i++)
        if (cycles[i] != ON_NO_CYCLE && graph->matters[i])
            add_member(graph, &findings[cycles[i]], FINDING_DEADLOCK, graph->threads.items[i]);
    vector_each(thread, &graph->threads)
        if ((*thread)->finding)
            (*thread)->finding->escapes |= escapes_from(graph, *thread);
    free_lists(successors, count);
}

static void add_dependents(const struct graph *graph, struct finding *finding)
{
    size_t members = finding->members.count;

    for (size_t i = 0; i < members + finding->dependents.count; i++) {
        const struct surveyed_thread *cause =
            i < members ? finding->members.items[i] : finding->dependents.items[i - members];
        vector_each(index, &graph->waiters[cause->index]) {
            struct surveyed_thread *waiter = graph->threads.items[*index];
            if (waiter->finding || !graph->matters[*index])
                continue;
            waiter->finding = finding;
            waiter->is_dependent = true;
            vector_push(&finding->dependents, waiter);
        }
    }
}

/* Workers that wait for a deadlocked thread to feed them are only idle. */
static void find_stuck_processes(struct graph *graph)
{
    vector_each(process, &graph->survey->processes) {
        struct finding *finding = NULL;

        if (process_has_finding(*process))
            continue;
        vector_each(thread, &(*process)->threads)
            if ((*thread)->stuckness == STUCK_SURELY && (*thread)->wait.parties.count == 0 &&
                graph->matters[(*thread)->index])
                add_member(graph, &finding, FINDING_STUCK, *thread);
    }
}

/* Whether it waits as a program does that has nothing to do. */
static bool is_idle(const struct surveyed_thread *thread)
{
    switch (thread->wait.kind) {
    case WAIT_CONDITION:
    case WAIT_SEMAPHORE:
    case WAIT_BARRIER:
    case WAIT_FUTEX:
    case WAIT_ACCEPT:
    case WAIT_SLEEP:
    case WAIT_SIGNAL:
        return true;
    case WAIT_POLL:
        return !waits_for_parties(thread);
    case WAIT_READ:
        return thread->wait.channels.items->kind == CHANNEL_OTHER;
    case WAIT_OTHER:
        return call_is_one_of(&thread->call,
                              "futex_wait futex_waitv io_getevents io_pgetevents io_uring_enter "
                              "mq_timedreceive mq_timedreceive_time64 msgrcv restart_syscall");
    default:
        return false;
    }
}

static bool is_of_kind(const struct surveyed_thread *thread, enum finding_kind kind)
{
    bool is_blocked = thread->condition == CONDITION_BLOCKED;

    switch (kind) {
    case FINDING_ABANDONED:
        return is_blocked && thread->wait.lost_owner;
    case FINDING_STOPPED:
        return thread->condition == CONDITION_STOPPED;
    case FINDING_UNINTERRUPTIBLE:
        return thread->condition == CONDITION_UNINTERRUPTIBLE;
    case FINDING_SPINNING:
        return thread->condition == CONDITION_SPINNING;
    default:
        return is_blocked && !thread->process->is_outsider && !is_idle(thread);
    }
}

static void find_kind(struct graph *graph, enum finding_kind kind)
{
    struct finding *finding = NULL;

    vector_each(thread, &graph->threads)
        if (!(*thread)->finding && graph->matters[(*thread)->index] && is_of_kind(*thread, kind))
            add_member(graph, &finding, kind, *thread);
}

void verdict_reach(struct survey *survey)
{
    struct graph graph = {survey, survey_threads(survey)};

    for (size_t i = 0; i < graph.threads.count; i++)
        graph.threads.items[i]->index = i;
    find_stuck_threads(survey, &graph.threads);
    link_threads(&graph);
    for (enum finding_kind kind = FINDING_DEADLOCK; kind <= FINDING_WAITING; kind++) {
        size_t first = survey->findings.count;

        if (kind == FINDING_DEADLOCK)
            find_deadlocks(&graph);
        else if (kind == FINDING_STUCK)
            find_stuck_processes(&graph);
        else
            find_kind(&graph, kind);
        for (size_t i = first; i < survey->findings.count && kind != FINDING_WAITING; i++)
            add_dependents(&graph, survey->findings.items[i]);
    }
    free_lists(graph.waiters, graph.threads.count);
    free(graph.matters);
    vector_free(&graph.threads);
}
