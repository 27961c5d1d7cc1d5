#include "flame/calls.h"

struct call_graph {
    struct report report;
    struct flame_graph *graph;
};

struct open_call {
    const struct call *call;
    nanoseconds inside;
};

/* The calls that a thread is in, outermost first. Each gives up the time of those inside it, which
 * are drawn on top of it. */
struct open_calls {
    VECTOR(struct open_call) calls;
};

static void declare(struct report_needs *needs, const void *settings UNUSED)
{
    needs->selection = needs->selection_stacks = true;
}

static struct error *start(struct report *report)
{
    static const struct flame_measure measure = {"Time in the calls", "time"};
    struct call_graph *self = REPORT_OF(struct call_graph, report);
    const struct call_graph_settings *settings = report->settings;

    self->graph = flame_graph_new(measure, settings->subject);
    self->graph->began = clock_read(CLOCK_REALTIME);
    return NULL;
}

static void thread_began(struct observer *observer, struct model_thread *thread)
{
    NOTE(observer, thread) = NEW(struct open_calls);
}

static void thread_ended(struct observer *observer, struct model_thread *thread)
{
    struct open_calls *open = NOTE(observer, thread);

    vector_free(&open->calls);
    free(open);
}

static void call_began(struct observer *observer, struct model_call *call)
{
    struct open_calls *open = NOTE(observer, call->thread);

    if (!call->call->unselected)
        vector_push(&open->calls, (struct open_call){call->call});
}

/* A library call's stack begins in the function itself, or in its PLT stub. */
static struct flame_node *find_node(struct flame_graph *graph, const struct model_call *ended)
{
    const struct call *call = ended->call;
    const struct stack *stack = call->stack;
    struct flame_node *node = flame_stack_base(graph, ended->thread->process->name, stack);

    for (size_t i = stack->count; i-- > 0;)
        if (i > 0 || !call->library || stack->frames[i].function)
            node = flame_child(graph, node, flame_frame_of_code(graph, &stack->frames[i]));
    if (!call->library)
        return flame_child(graph, node,
                           flame_frame(graph, FRAME_KERNEL, call->resumes ?: call->name, ""));
    if (stack->count > 0 && stack->frames[0].function)
        return node;
    return flame_child(graph, node, flame_frame(graph, FRAME_USER, call->name, call->library));
}

static void call_ended(struct observer *observer, struct model_call *ended)
{
    struct call_graph *self = REPORT_OF(struct call_graph, observer);
    const struct call_graph_settings *settings = self->report.settings;
    struct open_calls *open = NOTE(observer, ended->thread);
    const struct call *call = ended->call;
    size_t at = open->calls.count;

    while (at > 0 && open->calls.items[at - 1].call != call)
        at--;
    if (at-- == 0)
        return;

    nanoseconds inside = open->calls.items[at].inside;
    nanoseconds own = MAX(call->ended - call->began - inside, 0);
    if (call->stack && (settings->statuses & call_status(call, decode_call_failed(call))))
        find_node(self->graph, ended)->self.now += (double)own;
    else
        own = 0;
    if (at > 0)
        open->calls.items[at - 1].inside += inside + own;
    vector_remove(&open->calls, at);
}

static void finish(struct report *report)
{
    struct flame_graph *graph = REPORT_OF(struct call_graph, report)->graph;
    const struct call_graph_settings *settings = report->settings;
    auto_buffer struct buffer out = {0};

    graph->duration = clock_read(CLOCK_REALTIME) - graph->began;
    flame_graph_settle(graph);
    settings->write(graph, &out);
    report_write(report, &out);
    flame_graph_free(graph);
}

const struct report_kind call_graph_report = {
    .size = sizeof(struct call_graph),
    .on = {.thread_began = thread_began,
           .thread_ended = thread_ended,
           .call_began = call_began,
           .call_ended = call_ended},
    .declare = declare,
    .start = start,
    .finish = finish,
};
