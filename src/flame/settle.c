/* Puts a finished graph in the order that every format is written in. */
#include "flame/graph.h"

typedef VECTOR(struct flame_node *) node_list;

/* Moves the weight of each stack with a placeholder to the stack that it means. */
static void replace_placeholders(struct flame_graph *graph)
{
    size_t count = graph->nodes.count;
    auto_free struct flame_node **meanings = xcalloc(count, sizeof(struct flame_node *));

    meanings[0] = graph->root;
    for (size_t i = 1; i < count; i++) {
        struct flame_node *node = graph->nodes.items[i], *parent = meanings[node->parent->index];

        meanings[i] = node;
        if (parent == node->parent && !node->frame->meaning)
            continue;
        meanings[i] = flame_child(graph, parent, node->frame->meaning ?: node->frame);
        weights_add(&meanings[i]->self, node->self);
        node->self = (struct weights){0};
    }
}

static void add_up(const struct flame_graph *graph)
{
    for (size_t i = graph->nodes.count; i-- > 0;) {
        struct flame_node *node = graph->nodes.items[i];

        weights_add(&node->total, node->self);
        if (node->parent)
            weights_add(&node->parent->total, node->total);
    }
}

static int compare_backwards(const void *left, const void *right)
{
    const struct flame_frame *a = (*(struct flame_node *const *)right)->frame;
    const struct flame_frame *b = (*(struct flame_node *const *)left)->frame;

    return strcasecmp(a->name, b->name)
               ?: strcmp(a->name, b->name) ?: COMPARE(a->kind, b->kind) ?: strcmp(a->module, b->module);
}

static void push_children(node_list *pending, const struct flame_node *parent)
{
    size_t first = pending->count;

    for (struct flame_node *child = parent->child; child; child = child->sibling)
        if (child->total.now > 0 || child->total.before > 0)
            vector_push(pending, child);
    if (pending->count - first > 1)
        qsort(pending->items + first, pending->count - first, sizeof(struct flame_node *),
              compare_backwards);
}

static void list_frame(struct flame_graph *graph, struct flame_frame *frame)
{
    if (frame->index < graph->frames.count && graph->frames.items[frame->index] == frame)
        return;
    frame->index = (uint32_t)graph->frames.count;
    vector_push(&graph->frames, frame);
}

/* With no recursion, since a file can have a stack of any depth. */
static void list_in_order(struct flame_graph *graph)
{
    node_list pending = {0};

    graph->nodes.count = graph->frames.count = 0;
    vector_push(&pending, graph->root);
    while (pending.count > 0) {
        struct flame_node *node = pending.items[--pending.count];

        node->index = (uint32_t)graph->nodes.count;
        vector_push(&graph->nodes, node);
        if (node->frame)
            list_frame(graph, node->frame);
        push_children(&pending, node);
    }
    vector_free(&pending);
}

void flame_graph_settle(struct flame_graph *graph)
{
    if (graph->has_placeholders)
        replace_placeholders(graph);
    add_up(graph);
    list_in_order(graph);
}
