/* Tarjan's strongly connected components, without recursion: a chain of waits can be as long as a
 * program has threads. */
#include "inspect/hang/cycles.h"

struct node {
    size_t order, lowest; /* 0 until it is visited */
    size_t next_edge;
    bool is_pending, waits_for_itself;
};

struct search {
    const index_list *successors;
    struct node *nodes;
    size_t *cycles, visited;
    index_list path, pending;
};

static void enter(struct search *search, size_t index)
{
    search->visited++;
    search->nodes[index] = (struct node){search->visited, search->visited, .is_pending = true};
    vector_push(&search->path, index);
    vector_push(&search->pending, index);
}

static void close_component(struct search *search, size_t root)
{
    bool is_cycle = *vector_last(&search->pending) != root || search->nodes[root].waits_for_itself;
    size_t member;

    do {
        member = search->pending.items[--search->pending.count];
        search->nodes[member].is_pending = false;
        search->cycles[member] = is_cycle ? root + 1 : ON_NO_CYCLE;
    } while (member != root);
}

/* An edge to a new node is taken twice: to enter that, and to learn what it reached. */
static void step(struct search *search)
{
    size_t index = *vector_last(&search->path);
    struct node *node = &search->nodes[index];

    if (node->next_edge == search->successors[index].count) {
        search->path.count--;
        if (node->lowest == node->order)
            close_component(search, index);
        return;
    }

    size_t next = search->successors[index].items[node->next_edge];
    if (search->nodes[next].order == 0) {
        enter(search, next);
        return;
    }
    node->next_edge++;
    node->waits_for_itself |= next == index;
    if (search->nodes[next].is_pending)
        node->lowest = MIN(node->lowest, search->nodes[next].lowest);
}

size_t *find_cycles(const index_list *successors, size_t count)
{
    struct search search = {successors, xcalloc(count + 1, sizeof(struct node)),
                            xcalloc(count + 1, sizeof(size_t))};

    for (size_t i = 0; i < count; i++) {
        if (search.nodes[i].order == 0)
            enter(&search, i);
        while (search.path.count > 0)
            step(&search);
    }
    vector_free(&search.path);
    vector_free(&search.pending);
    free(search.nodes);
    return search.cycles;
}
