/* --tree: the processes, each under the one that started it. */
#include "output/json_event.h"
#include "report/kinds.h"
#include "report/tree_node.h"
#include "report/wording.h"

#include <inttypes.h>
#include <sys/wait.h>

/* A process that would lie deeper goes beside its parent. */
enum { MAX_DEPTH = 64 };
enum { ROOM = 16 << 20 };

struct tree {
    struct report report;
    struct tree_node top; /* above the processes that have no traced parent */
    size_t size, room;    /* in bytes */
    uint64_t processes;
};

static void copy_command(struct tree *tree, struct buffer *to, const struct process *process)
{
    tree->size += process->command.length;
    buffer_free(to);
    if (process->command.length > 0)
        buffer_add_bytes(to, process->command.bytes, process->command.length);
}

static void process_began(struct observer *observer, struct model_thread *thread,
                          struct model_thread *creator)
{
    struct tree *tree = REPORT_OF(struct tree, observer);
    struct process *process = thread->process;
    struct tree_node *parent = creator ? NOTE(observer, creator->process) : &tree->top;
    struct tree_node *node = NOTE(observer, process) = NEW(struct tree_node);

    if (parent->depth == MAX_DEPTH)
        parent = parent->parent;
    *node = (struct tree_node){.parent = parent,
                               .depth = parent->depth + 1,
                               .pid = process->pid,
                               .parent_pid = process->parent,
                               .count = 1,
                               .began = process->began,
                               .is_fork = process->cause == START_CREATED};
    memcpy(node->name, process->name, sizeof node->name);
    copy_command(tree, &node->command, process);
    vector_push(&parent->children, node);
    for (struct tree_node *above = node; above; above = above->parent)
        above->alive++;
    tree->size += sizeof *node;
    tree->processes++;
}

static void process_execed(struct observer *observer, struct model_thread *thread)
{
    struct tree *tree = REPORT_OF(struct tree, observer);
    struct process *process = thread->process;
    struct tree_node *node = NOTE(observer, process);
    bool is_first = node->is_fork || node->command.length == 0;

    copy_command(tree, is_first ? &node->command : &node->last_command, process);
    memcpy(node->name, process->name, sizeof node->name);
    node->is_fork = false;
    node->is_cut |= process->command_is_cut;
}

static void make_room(struct tree *tree, nanoseconds now)
{
    tree_judge_children(&tree->top, now);
    for (enum likeness likeness = SAME_COMMAND; likeness <= SAME_OUTCOME; likeness++) {
        tree_fold(&tree->top, likeness, 2);
        if ((tree->size = tree_size(&tree->top)) <= ROOM / 2)
            break;
    }
    tree->room = 2 * tree->size;
}

static void process_ended(struct observer *observer, struct process *process)
{
    struct tree *tree = REPORT_OF(struct tree, observer);
    struct tree_node *node = NOTE(observer, process);

    node->has_exited = process->has_exited;
    node->wait_status = process->wait_status;
    node->ended = process->ended;
    node->wall_time = node->longest = process->ended - process->began;
    node->cpu_time = process->cpu_time;
    for (struct tree_node *above = node; above; above = above->parent)
        above->alive--;
    if (tree->size > MAX(tree->room, ROOM))
        make_room(tree, process->ended);
}

/* What env or nice goes on to run is in its own command already. */
static bool adds_to(const struct buffer *last, const struct buffer *first)
{
    return last->length > first->length ||
           (last->length > 0 &&
            memcmp(first->bytes + first->length - last->length, last->bytes, last->length) != 0);
}

static void add_command(struct buffer *out, const struct tree_node *node)
{
    if (node->is_fork) {
        wording_add_name(out, node->name);
        buffer_add(out, " (forked)");
        return;
    }
    wording_add_command(out, node->command.bytes, node->command.length);
    if (adds_to(&node->last_command, &node->command)) {
        buffer_add(out, " => ");
        wording_add_command(out, node->last_command.bytes, node->last_command.length);
    }
    buffer_add(out, node->is_cut ? "..." : "");
}

static void add_line(struct buffer *out, const struct tree_node *node)
{
    bool was_killed = node->has_exited && WIFSIGNALED(node->wait_status);
    struct phrase outcome = was_killed ? phrase_signal(WTERMSIG(node->wait_status))
                                       : phrase_outcome(node->has_exited, node->wait_status);

    buffer_add_format(out, "%c %8s %8s  %-8s %*s", node->is_critical ? '*' : ' ',
                      phrase_duration(node->wall_time).text, phrase_duration(node->cpu_time).text,
                      outcome.text, 2 * ((int)node->depth - 1), "");
    if (node->count > 1)
        buffer_add_format(out, "%" PRIu64 "x ", node->count);
    if (node->is_varied) {
        wording_add_name(out, node->name);
        buffer_add_format(out, ", the longest (%s): ", phrase_duration(node->longest).text);
    }
    add_command(out, node);
    buffer_add_char(out, '\n');
}

/* Leaves out the nodes whose weight is below the floor. */
static void add_lines(struct buffer *out, const struct tree_node *parent, nanoseconds floor)
{
    vector_each(child, &parent->children) {
        if ((*child)->weight < floor)
            continue;
        add_line(out, *child);
        add_lines(out, *child, floor);
    }
}

typedef VECTOR(nanoseconds) weight_list;

/* What failed comes first, and nothing weighs less than what is under it. */
static void weigh(struct tree_node *node, weight_list *weights)
{
    const nanoseconds failure = INT64_MAX / 2;

    node->weight = MIN(node->wall_time, failure) + (node->wait_status != 0 ? failure : 0);
    vector_each(child, &node->children) {
        weigh(*child, weights);
        node->weight = MAX(node->weight, (*child)->weight);
    }
    if (node->parent)
        vector_push(weights, node->weight);
}

static int heaviest_first(const void *a, const void *b)
{
    return COMPARE(*(const nanoseconds *)b, *(const nanoseconds *)a);
}

/* Returns the least weight that there is room for, and how many lines that leaves out. */
static nanoseconds fit_screen(struct tree_node *top, size_t *left_out)
{
    weight_list weights = {0};

    for (size_t group = 16; group >= 2 && tree_count(top) > SCREEN_LINES; group /= 2)
        tree_fold(top, SAME_PROGRAM, group);
    weigh(top, &weights);
    vector_sort(&weights, heaviest_first);

    nanoseconds floor = weights.count > SCREEN_LINES ? weights.items[SCREEN_LINES - 1] : 0;
    vector_each(weight, &weights)
        *left_out += *weight < floor;
    vector_free(&weights);
    return floor;
}

static void add_text(struct buffer *out, struct tree *tree)
{
    size_t left_out = 0;

    tree_fold(&tree->top, SAME_COMMAND, 2);

    size_t whole = tree_count(&tree->top);
    nanoseconds floor = tree->report.context->verbose ? 0 : fit_screen(&tree->top, &left_out);
    buffer_add(out, "      wall      cpu  status   command; * marks the critical path\n");
    add_lines(out, &tree->top, floor);
    if (left_out > 0 || tree_count(&tree->top) < whole)
        buffer_add_format(out, "%" PRIu64 " processes in all%s; -v lists each command.\n",
                          tree->processes, left_out > 0 ? ", the shortest left out" : "");
}

static void add_json(struct json_writer *writer, struct buffer *out, const struct tree_node *node)
{
    json_begin_object(out, "process");
    json_add_time_member(out, "time", node->began);
    json_add_number_member(out, "pid", node->pid);
    json_add_known_member(out, "ppid", node->parent_pid, node->parent_pid != 0);
    json_add_number_member(out, "depth", node->depth - 1);
    json_add_bytes_member(writer, out, "comm", node->name);
    json_add_command_member(writer, out, "argv", &node->command);
    if (node->last_command.length > 0)
        json_add_command_member(writer, out, "last_argv", &node->last_command);
    if (node->is_cut)
        json_add_bool_member(out, "argv_truncated", true);
    json_add_bool_member(out, "forked", node->is_fork);
    json_add_number_member(out, "count", (int64_t)node->count);
    json_add_number_member(out, "wall_ns", node->wall_time);
    json_add_number_member(out, "cpu_ns", node->cpu_time);
    json_add_bool_member(out, "critical", node->is_critical);
    json_add_outcome_members(writer, out, node->has_exited, node->wait_status);
    json_end_object(writer, out);
    vector_each(child, &node->children)
        add_json(writer, out, *child);
}

static void declare(struct report_needs *needs, const void *settings)
{
    (void)settings;
    needs->model.cpu_time = true;
}

static void finish(struct report *report)
{
    struct tree *tree = REPORT_OF(struct tree, report);
    auto_buffer struct buffer out = {0};
    struct json_writer writer = {0};

    tree_mark_critical_path(&tree->top);
    if (report->context->json) {
        vector_each(root, &tree->top.children)
            add_json(&writer, &out, *root);
    } else {
        add_text(&out, tree);
    }
    report_write(report, &out);
    json_writer_free(&writer);
    tree_free_children(&tree->top);
}

const struct report_kind tree_report = {
    .size = sizeof(struct tree),
    .on = {.process_began = process_began,
           .process_execed = process_execed,
           .process_ended = process_ended},
    .declare = declare,
    .finish = finish,
};
