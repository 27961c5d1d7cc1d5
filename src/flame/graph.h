/* Weighted stacks, merged into a tree. Its size depends only on how many of them are distinct. */
#ifndef FLAME_GRAPH_H
#define FLAME_GRAPH_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/vector.h"
#include "event/stack.h"

enum frame_kind {
    FRAME_USER,
    FRAME_KERNEL,
    FRAME_JIT,
    FRAME_WAIT,  /* the syscall that a thread waits in */
    FRAME_LABEL, /* no function, but a process or a remark */
    FRAME_KINDS,
};

#define UNNAMED_JIT "[JIT code]"

/* Its texts are UTF-8, with no control character but the tab. */
struct flame_frame {
    const char *name;
    const char *module; /* the path of its file, or "" */
    enum frame_kind kind;
    uint32_t index;
    uint32_t hash;               /* of its name */
    struct flame_frame *meaning; /* of a placeholder */
    char given[];                /* the name and the module as they were given, each with a NUL */
};

/* Other tools' files may have fractions. */
struct weights {
    double now;
    double before; /* in the first profile of a comparison */
};

static inline void weights_add(struct weights *sum, struct weights more)
{
    sum->now += more.now;
    sum->before += more.before;
}

struct flame_node {
    struct flame_frame *frame; /* NULL at the root */
    struct flame_node *parent, *child, *sibling;
    uint32_t index, depth;
    struct weights self, total;
};

/* What is weighed. */
struct flame_measure {
    const char *title;  /* such as "CPU time" */
    const char *name;   /* as pprof has it, such as "cpu" */
    const char *unit;   /* such as "samples"; NULL if the weights are nanoseconds */
    nanoseconds period; /* the time that a weight of 1 stands for; 0 if it is no time */
};

struct flame_graph {
    struct flame_measure measure;
    const char *subject; /* such as the command */
    bool is_comparison;
    nanoseconds began, duration; /* on the wall clock; 0 if unknown */

    struct flame_node *root;
    VECTOR(struct flame_frame *) frames;
    VECTOR(struct flame_node *) nodes; /* each after its parent */

    bool has_placeholders;
    struct map frames_by_hash;
    struct map later_children; /* by parent and frame. A node's first child is not here. */
    struct arena arena;
};

struct flame_graph *flame_graph_new(struct flame_measure measure, const char *subject);
void flame_graph_free(struct flame_graph *graph);

/* The texts may hold any bytes. */
struct flame_frame *flame_frame(struct flame_graph *graph, enum frame_kind kind, const char *name,
                                const char *module);

/* A frame that stands in for one that is not known yet. Set its meaning before the graph is
 * settled. */
struct flame_frame *flame_placeholder(struct flame_graph *graph);

/* By its function's name, or else by where that starts in its file. */
struct flame_frame *flame_frame_of_code(struct flame_graph *graph, const struct stack_frame *code);

enum { MAX_FLAME_GRAPH_SIZE = 512 << 20 }; /* eight million nodes, less their names */

static inline bool flame_graph_is_full(const struct flame_graph *graph)
{
    return graph->arena.used > MAX_FLAME_GRAPH_SIZE;
}

/* In a graph that is full, a stack that is new is cut short and marked. */
struct flame_node *flame_child(struct flame_graph *graph, struct flame_node *parent,
                               struct flame_frame *frame);

bool flame_stack_is_rooted(const struct stack *stack);

/* The node that the frames of a process's stack go under. Those that do not reach the root are kept
 * apart from those that do. */
struct flame_node *flame_stack_base(struct flame_graph *graph, const char *process,
                                    const struct stack *stack);

/* Ends the additions, and adds up the totals. The nodes are then only those that have weight, depth
 * first and in alphabetical order, and the frames only those that they use. */
void flame_graph_settle(struct flame_graph *graph);

#endif
