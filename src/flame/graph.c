#include "flame/graph.h"

#include "base/hash.h"
#include "report/wording.h"

#include <inttypes.h>

/* Backslashes are not doubled, so that a name survives being written and read again. */
static const char *keep_printable(struct flame_graph *graph, const char *text)
{
    auto_buffer struct buffer printable = {0};

    for (size_t length; *text; text += length) {
        if ((length = strspn(text, "\\\t")) > 0)
            buffer_add_bytes(&printable, text, length);
        else
            wording_add_bytes(&printable, text, length = strcspn(text, "\\\t"));
    }
    return arena_copy(&graph->arena, buffer_text(&printable), printable.length);
}

static struct flame_node *add_node(struct flame_graph *graph, struct flame_node *parent,
                                   struct flame_frame *frame)
{
    struct flame_node *node = arena_alloc(&graph->arena, sizeof *node);

    *node = (struct flame_node){.frame = frame,
                                .parent = parent,
                                .index = (uint32_t)graph->nodes.count,
                                .depth = parent ? parent->depth + 1 : 0};
    vector_push(&graph->nodes, node);
    return node;
}

struct flame_graph *flame_graph_new(struct flame_measure measure, const char *subject)
{
    struct flame_graph *graph = NEW(struct flame_graph);

    graph->measure = measure;
    graph->subject = keep_printable(graph, subject);
    graph->root = add_node(graph, NULL, NULL);
    return graph;
}

void flame_graph_free(struct flame_graph *graph)
{
    if (!graph)
        return;
    vector_free(&graph->frames);
    vector_free(&graph->nodes);
    map_free(&graph->frames_by_hash);
    map_free(&graph->later_children);
    arena_free(&graph->arena);
    free(graph);
}

static struct flame_frame *add_frame(struct flame_graph *graph, const char *name,
                                     const char *module)
{
    struct flame_frame *frame =
        arena_zalloc(&graph->arena, sizeof *frame + strlen(name) + 1 + strlen(module) + 1);

    stpcpy(stpcpy(frame->given, name) + 1, module);
    frame->name = keep_printable(graph, *name ? name : "[unknown]");
    frame->module = keep_printable(graph, module);
    frame->index = (uint32_t)graph->frames.count;
    vector_push(&graph->frames, frame);
    return frame;
}

struct flame_frame *flame_placeholder(struct flame_graph *graph)
{
    graph->has_placeholders = true;
    return add_frame(graph, "", "");
}

/* A large file spends most of its time here, so no key is built. One that is taken gives way to the
 * next. */
struct flame_frame *flame_frame(struct flame_graph *graph, enum frame_kind kind, const char *name,
                                const char *module)
{
    uint64_t name_hash = hash_text(HASH_START, name), key = hash_text(name_hash + kind, module);
    struct flame_frame *frame;

    for (; (frame = map_get(&graph->frames_by_hash, key)); key++)
        if (frame->kind == kind && strcmp(frame->given, name) == 0 &&
            strcmp(frame->given + strlen(name) + 1, module) == 0)
            return frame;
    frame = add_frame(graph, name, module);
    frame->kind = kind;
    frame->hash = (uint32_t)(name_hash >> 32);
    map_put(&graph->frames_by_hash, key, frame);
    return frame;
}

struct flame_frame *flame_frame_of_code(struct flame_graph *graph, const struct stack_frame *code)
{
    if (!code->module)
        return flame_frame(graph, FRAME_JIT, UNNAMED_JIT, "");
    if (code->function)
        return flame_frame(graph, FRAME_USER, code->function, code->module);

    const char *file = basename(code->module);
    auto_free char *name = code->function_start != 0
                               ? xasprintf("%s+0x%" PRIx64, file, code->function_start)
                               : xasprintf(*file == '[' ? "%s" : "[%s]", file);
    return flame_frame(graph, FRAME_USER, name, code->module);
}

static uint64_t child_key(const struct flame_node *parent, const struct flame_frame *frame)
{
    return (uint64_t)parent->index << 32 | frame->index;
}

/* A new stack ends in a mark where it leaves the known ones. NULL past that mark. */
static struct flame_frame *frame_within_limit(struct flame_graph *graph,
                                              const struct flame_node *parent,
                                              struct flame_frame *frame)
{
    if ((parent->child && parent->child->frame == frame) ||
        map_get(&graph->later_children, child_key(parent, frame)))
        return frame;

    struct flame_frame *mark = flame_frame(graph, FRAME_LABEL, "[too many stacks]", "");
    return parent->frame == mark ? NULL : mark;
}

/* Most nodes have one child, and need no entry in the table. */
struct flame_node *flame_child(struct flame_graph *graph, struct flame_node *parent,
                               struct flame_frame *frame)
{
    if (flame_graph_is_full(graph) && !(frame = frame_within_limit(graph, parent, frame)))
        return parent;

    struct flame_node *first = parent->child = parent->child ?: add_node(graph, parent, frame);

    if (first->frame == frame)
        return first;

    uint64_t key = child_key(parent, frame);
    struct flame_node *node = map_get(&graph->later_children, key);
    if (!node) {
        node = add_node(graph, parent, frame);
        node->sibling = first->sibling;
        first->sibling = node;
        map_put(&graph->later_children, key, node);
    }
    return node;
}

static bool is_in_musl(const struct stack_frame *frame)
{
    return frame->module &&
           (strstr(frame->module, "/ld-musl-") || strstr(frame->module, "-musl/libc.so"));
}

/* The functions by which musl calls main and a thread's function have no unwind table and no name,
 * and never return. Nothing leads on from them. */
bool flame_stack_is_rooted(const struct stack *stack)
{
    const struct stack_frame *end = stack->frames + stack->count;

    return stack->end == STACK_COMPLETE || (stack->end == STACK_BROKEN && stack->count > 1 &&
                                            is_in_musl(end - 1) && !is_in_musl(end - 2));
}

struct flame_node *flame_stack_base(struct flame_graph *graph, const char *process,
                                    const struct stack *stack)
{
    struct flame_node *node =
        flame_child(graph, graph->root, flame_frame(graph, FRAME_LABEL, process, ""));

    if (flame_stack_is_rooted(stack))
        return node;
    return flame_child(graph, node, flame_frame(graph, FRAME_LABEL, "[incomplete]", ""));
}
