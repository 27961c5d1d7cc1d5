/* The weight of each function, wherever it was called from. */
#include "flame/amounts.h"
#include "flame/formats.h"
#include "output/json_syntax.h"
#include "report/wording.h"

enum { TRUNK_ROWS = 6, TRUNK_PERCENT = 95, TABLE_ROWS = 15, NAME_WIDTH = 40 };

struct function {
    const struct flame_frame *frame;
    struct weights self, total;
    double rank;
    unsigned open; /* how often it is in the stack that is being visited */
};

static const char *const kind_names[FRAME_KINDS] = {"user", "kernel", "jit", "waiting", "label"};

/* By the index of the frame. A function that recurses counts once in its total. */
static struct function *weigh_functions(const struct flame_graph *graph)
{
    struct function *functions = xcalloc(graph->frames.count + 1, sizeof *functions);

    for (size_t i = 1; i < graph->nodes.count; i++) {
        const struct flame_node *node = graph->nodes.items[i];
        struct function *function = &functions[node->frame->index];

        for (const struct flame_node *left = graph->nodes.items[i - 1]; left != node->parent;
             left = left->parent)
            functions[left->frame->index].open--;
        function->frame = node->frame;
        weights_add(&function->self, node->self);
        if (function->open++ == 0)
            weights_add(&function->total, node->total);
    }
    return functions;
}

static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left, *b = right;

    return COMPARE(b->rank, a->rank) ?: COMPARE(a->frame->index, b->frame->index);
}

static void rank_functions(const struct flame_graph *graph, struct function *functions,
                           bool by_total)
{
    for (struct function *each = functions; each < functions + graph->frames.count; each++) {
        struct weights weights = by_total ? each->total : each->self;
        double change = share_change(weights, graph->root->total);

        each->rank = graph->is_comparison ? MAX(change, -change) : weights.now;
        if (by_total && each->frame->kind == FRAME_LABEL)
            each->rank = 0;
    }
    qsort(functions, graph->frames.count, sizeof *functions, compare_functions);
}

static void add_cells(struct buffer *out, const struct flame_graph *graph, struct weights weights)
{
    auto_buffer struct buffer amount = {0};

    if (graph->is_comparison)
        buffer_add_format(&amount, "%+.1f", share_change(weights, graph->root->total));
    else if (graph->measure.period != 0)
        buffer_add(&amount, phrase_duration((nanoseconds)weights.now * graph->measure.period).text);
    else
        amount_add_grouped(&amount, weights.now);
    buffer_add_format(out, "%5.1f%% %9s  ", percent(weights.now, graph->root->total.now),
                      weights.now > 0 || graph->is_comparison ? buffer_text(&amount) : "-");
}

static void add_row(struct buffer *out, const struct flame_graph *graph,
                    const struct function *function)
{
    const struct flame_frame *frame = function->frame;
    bool is_special = frame->kind != FRAME_USER && frame->kind != FRAME_LABEL;

    add_cells(out, graph, function->self);
    add_cells(out, graph, function->total);
    if (is_special)
        buffer_add_format(out, "%-*s  [%s]\n", NAME_WIDTH, frame->name, kind_names[frame->kind]);
    else if (*frame->module)
        buffer_add_format(out, "%-*s  %s\n", NAME_WIDTH, frame->name, basename(frame->module));
    else
        buffer_add_format(out, "%s\n", frame->name);
}

/* A runtime can have dozens of functions that are in nearly every stack and do nothing themselves.
 * They come first, and only the last few of them say anything. */
static size_t count_dull_rows(const struct flame_graph *graph, const struct function *ranked)
{
    size_t trunk = 0;

    while (!graph->is_comparison && trunk < graph->frames.count && ranked[trunk].self.now == 0 &&
           percent(ranked[trunk].rank, graph->root->total.now) >= TRUNK_PERCENT)
        trunk++;
    return trunk - MIN(trunk, TRUNK_ROWS);
}

static void add_table(struct buffer *out, const struct flame_graph *graph,
                      struct function *functions, bool by_total)
{
    rank_functions(graph, functions, by_total);
    buffer_add_format(out, "\n%16s  %16s  function, by %s%s\n", "self", "total",
                      graph->is_comparison ? "change in " : "", by_total ? "total" : "self");

    size_t first = count_dull_rows(graph, functions);
    if (first > 0)
        buffer_add_format(out, "%36s(%zu more that only lead to these)\n", "", first);
    for (size_t i = first;
         i < MIN(graph->frames.count, first + TABLE_ROWS) && functions[i].rank > 0; i++)
        add_row(out, graph, &functions[i]);
}

void flame_write_top(const struct flame_graph *graph, struct buffer *out)
{
    auto_free struct function *functions = weigh_functions(graph);

    buffer_add_format(out, "%s of %s: ", graph->measure.title, graph->subject);
    amount_add_with_unit(out, &graph->measure, graph->root->total.now);
    buffer_add_char(out, '\n');
    if (graph->frames.count > 0) {
        add_table(out, graph, functions, false);
        add_table(out, graph, functions, true);
    }
}

static void add_weight_member(struct buffer *out, const char *key, double weight)
{
    json_add_key(out, key);
    amount_add_exact(out, weight);
}

static void add_function_object(struct buffer *out, const struct flame_graph *graph,
                                const struct function *function)
{
    json_begin_object(out, "function");
    json_add_text_member(out, "name", function->frame->name);
    json_add_text_member(out, "module", *function->frame->module ? function->frame->module : NULL);
    json_add_text_member(out, "kind", kind_names[function->frame->kind]);
    add_weight_member(out, "self", function->self.now);
    add_weight_member(out, "total", function->total.now);
    if (graph->is_comparison) {
        add_weight_member(out, "self_before", function->self.before);
        add_weight_member(out, "total_before", function->total.before);
    }
    buffer_add(out, "}\n");
}

void flame_write_json(const struct flame_graph *graph, struct buffer *out)
{
    auto_free struct function *functions = weigh_functions(graph);

    json_begin_object(out, "profile");
    json_add_text_member(out, "measure", graph->measure.name);
    json_add_text_member(out, "unit", graph->measure.unit);
    if (graph->measure.period != 0)
        json_add_number_member(out, "period_ns", graph->measure.period);
    add_weight_member(out, "total", graph->root->total.now);
    if (graph->is_comparison)
        add_weight_member(out, "total_before", graph->root->total.before);
    buffer_add(out, "}\n");
    rank_functions(graph, functions, false);
    for (size_t i = 0; i < graph->frames.count; i++)
        add_function_object(out, graph, &functions[i]);
}
