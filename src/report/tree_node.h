/* The nodes of --tree: their critical path, and how those that are alike become one. */
#ifndef REPORT_TREE_NODE_H
#define REPORT_TREE_NODE_H

#include "base/buffer.h"
#include "base/clock.h"
#include "base/vector.h"

typedef VECTOR(struct tree_node *) tree_node_list;

/* A process, or several that were folded, of which it describes the longest. */
struct tree_node {
    struct tree_node *parent;
    tree_node_list children; /* in the order that they began */
    unsigned depth;
    size_t alive; /* of itself and all below it. It is folded only once there are none. */

    pid_t pid, parent_pid;
    char name[16];
    struct buffer command;
    struct buffer last_command; /* empty unless it execed again */
    bool is_fork;               /* it never execed */
    bool is_cut;
    bool has_exited;
    int wait_status;
    nanoseconds began, ended; /* ended is 0 until it has */

    uint64_t count;
    bool is_varied;                  /* their commands differ */
    nanoseconds wall_time, cpu_time; /* of all of them */
    nanoseconds longest;

    bool is_judged, is_critical;
    nanoseconds weight;
};

/* Each implies the next. */
enum likeness { SAME_COMMAND, SAME_PROGRAM, SAME_OUTCOME };

/* Throughout the tree, makes one node of each group of at least this many siblings. */
void tree_fold(struct tree_node *node, enum likeness likeness, size_t smallest_group);

/* Folding loses the times that the critical path is found from. This first finds, throughout the
 * tree, the children that have kept their parent waiting until now. */
void tree_judge_children(struct tree_node *node, nanoseconds now);

/* Once all have ended. */
void tree_mark_critical_path(struct tree_node *top);

/* Of the nodes below this one. */
size_t tree_count(const struct tree_node *node);
size_t tree_size(const struct tree_node *node);
void tree_free_children(struct tree_node *node);

#endif
