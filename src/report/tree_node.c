#include "report/tree_node.h"

static void free_node(struct tree_node *node)
{
    tree_free_children(node);
    buffer_free(&node->command);
    buffer_free(&node->last_command);
    free(node);
}

void tree_free_children(struct tree_node *node)
{
    vector_each(child, &node->children)
        free_node(*child);
    vector_free(&node->children);
}

size_t tree_count(const struct tree_node *node)
{
    size_t count = node->children.count;

    vector_each(child, &node->children)
        count += tree_count(*child);
    return count;
}

size_t tree_size(const struct tree_node *node)
{
    size_t size = 0;

    vector_each(child, &node->children)
        size += sizeof **child + (*child)->command.length + (*child)->last_command.length +
                tree_size(*child);
    return size;
}

static int compare_bytes(const struct buffer *a, const struct buffer *b)
{
    return COMPARE(a->length, b->length)
               ?: a->length > 0 ? memcmp(a->bytes, b->bytes, a->length)
                                : 0;
}

static int compare_commands(const struct tree_node *a, const struct tree_node *b)
{
    return compare_bytes(&a->command, &b->command)
               ?: compare_bytes(&a->last_command, &b->last_command);
}

static int compare_alike(const struct tree_node *a, const struct tree_node *b,
                         enum likeness likeness)
{
    int order = COMPARE(a->has_exited, b->has_exited) ?: COMPARE(a->wait_status, b->wait_status);

    if (order == 0 && likeness <= SAME_PROGRAM)
        order = COMPARE(a->is_fork, b->is_fork) ?: strcmp(a->name, b->name);
    if (order == 0 && likeness == SAME_COMMAND)
        order = COMPARE(a->is_varied, b->is_varied) ?: compare_commands(a, b);
    return order;
}

/* The longest of each group comes first, and those that cannot be folded yet come last. */
static int by_likeness(const void *left, const void *right, void *likeness)
{
    const struct tree_node *a = *(struct tree_node *const *)left;
    const struct tree_node *b = *(struct tree_node *const *)right;

    return COMPARE(a->alive, b->alive) ?: compare_alike(a, b, *(enum likeness *)likeness) ?: COMPARE(b->longest, a->longest);
}

static int by_beginning(const void *a, const void *b)
{
    return COMPARE((*(struct tree_node *const *)a)->began, (*(struct tree_node *const *)b)->began);
}

static void merge(struct tree_node *kept, struct tree_node *other)
{
    kept->count += other->count;
    kept->is_varied |= other->is_varied || compare_commands(kept, other) != 0;
    kept->is_critical |= other->is_critical;
    kept->began = MIN(kept->began, other->began);
    kept->wall_time += other->wall_time;
    kept->cpu_time += other->cpu_time;

    vector_each(child, &other->children)
        vector_push(&kept->children, *child);
    other->children.count = 0;
    free_node(other);
}

static size_t group_size(const tree_node_list *sorted, size_t first, enum likeness likeness)
{
    size_t end = first + 1;

    while (end < sorted->count && sorted->items[end]->alive == 0 &&
           compare_alike(sorted->items[first], sorted->items[end], likeness) == 0)
        end++;
    return end - first;
}

void tree_fold(struct tree_node *node, enum likeness likeness, size_t smallest_group)
{
    tree_node_list all = node->children;

    if (all.count == 0)
        return;
    qsort_r(all.items, all.count, sizeof(struct tree_node *), by_likeness, &likeness);
    node->children = (tree_node_list){0};
    for (size_t first = 0, size; first < all.count; first += size) {
        size = group_size(&all, first, likeness);
        vector_push(&node->children, all.items[first]);
        for (size_t i = first + 1; i < first + size; i++) {
            if (size >= smallest_group)
                merge(all.items[first], all.items[i]);
            else
                vector_push(&node->children, all.items[i]);
        }
    }
    vector_free(&all);
    vector_sort(&node->children, by_beginning);
    vector_each(child, &node->children) {
        (*child)->parent = node;
        tree_fold(*child, likeness, smallest_group);
    }
}

/* One that has not exited was still keeping its parent waiting when the trace ended. */
static nanoseconds end_of(const struct tree_node *node)
{
    return node->has_exited ? node->ended : INT64_MAX;
}

static int latest_first(const void *left, const void *right)
{
    const struct tree_node *a = *(struct tree_node *const *)left;
    const struct tree_node *b = *(struct tree_node *const *)right;

    return COMPARE(end_of(b), end_of(a)) ?: COMPARE(a->began, b->began);
}

/* A parent waited for the child that ended last, and could not start that one until the child that
 * ended last before then, and so on back. */
void tree_judge_children(struct tree_node *node, nanoseconds now)
{
    nanoseconds cursor = node->ended ? end_of(node) : now;
    tree_node_list ended = {0};

    vector_each(child, &node->children) {
        tree_judge_children(*child, now);
        if ((*child)->ended && !(*child)->is_judged)
            vector_push(&ended, *child);
    }
    vector_sort(&ended, latest_first);
    vector_each(child, &ended) {
        (*child)->is_judged = true;
        (*child)->is_critical = !node->parent || end_of(*child) <= cursor;
        if ((*child)->is_critical)
            cursor = (*child)->began;
    }
    vector_free(&ended);
}

static void confine_path(struct tree_node *node)
{
    vector_each(child, &node->children) {
        (*child)->is_critical &= node->is_critical;
        confine_path(*child);
    }
}

void tree_mark_critical_path(struct tree_node *top)
{
    tree_judge_children(top, INT64_MAX);
    top->is_critical = true;
    confine_path(top);
}
