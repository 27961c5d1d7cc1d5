/* Puts a verdict into text, into JSON, or into a flame graph. */
#include "heap/verdict.h"

#include "base/text.h"
#include "output/json_event.h"
#include "report/wording.h"
#include "report/wording_stack.h"

#include <inttypes.h>

enum { LOST_FRAMES_SHOWN = 5, KEPT_FRAMES_SHOWN = 3 };

static const struct {
    const char *word, *label;
} fates[] = {
    [FATE_LOST] = {"lost", "LOST"},
    [FATE_GROWING] = {"growing", "GROWING"},
    [FATE_STEADY] = {"steady", "steady"},
};

static const struct {
    const char *key, *words;
} roots[] = {
    [ROOT_GLOBAL] = {"global", "a global"},
    [ROOT_THREAD_LOCAL] = {"thread_local", "thread-local storage"},
    [ROOT_STACK] = {"stack", "a stack"},
    [ROOT_REGISTER] = {"register", "a register"},
    [ROOT_OLDER] = {"older", "older memory"},
    [ROOT_OTHER] = {"other", "other memory"},
};

static uint64_t count_of(struct amount amount)
{
    return (uint64_t)(amount.blocks + 0.5);
}

static struct phrase phrase_rate(double rate)
{
    const char *unit = rate >= 1 ? "s" : "h";

    return rate == 0 ? phrase("%s", "")
                     : phrase("+%s/%s",
                              phrase_bytes((uint64_t)(rate >= 1 ? rate : rate * 3600)).text, unit);
}

static void add_heading(struct buffer *out, const struct heap_verdict *verdict)
{
    const struct amount *totals = verdict->totals;

    wording_add_name(out, verdict->name);
    buffer_add_format(out, " (pid %d) %s ", verdict->pid,
                      verdict->has_exited ? "ended with" : "has");
    for (enum fate fate = 0; fate < FATES; fate++)
        buffer_add_format(out, "%s%s %s", fate == 0 ? "" : ", ",
                          totals[fate].blocks > 0 ? phrase_bytes(totals[fate].bytes).text
                                                  : "nothing",
                          fates[fate].word);
    if (verdict->has_older)
        buffer_add_format(out, ", of what it allocated in %s",
                          phrase_duration(verdict->duration).text);
    if (verdict->interval != 0)
        buffer_add_format(out, " (estimated from %" PRIu64 " sample%s)", verdict->allocations,
                          plural(verdict->allocations));
    buffer_add_char(out, '\n');
}

static void add_columns(struct buffer *out, enum fate fate, struct amount amount, double rate,
                        const char *noun)
{
    buffer_add_format(out, "%-7s %8s %7" PRIu64 " %-8s %11s  ", fates[fate].label,
                      phrase_bytes(amount.bytes).text, count_of(amount),
                      phrase("%s%s", noun, plural(count_of(amount))).text, phrase_rate(rate).text);
}

/* The frames between a C++ program's own code and malloc. */
static bool is_plumbing(const struct stack_frame *frame)
{
    static const char *const prefixes[] = {"operator new", "std::", "__gnu_cxx::"};

    for (size_t i = 0; i < COUNT_OF(prefixes) && frame->function; i++)
        if (starts_with(frame->function, prefixes[i]))
            return true;
    return frame_is_in_runtime(frame) || (frame->source && strstr(frame->source, "/include/c++/"));
}

static void add_stack(struct buffer *out, const struct stack *whole, size_t frames)
{
    auto_free struct stack *stack = stack_copy(whole);
    size_t first = 0;

    while (first < stack->count && is_plumbing(&stack->frames[first]))
        first++;
    if (first < stack_own_end(stack)) {
        stack->count -= first;
        memmove(stack->frames, stack->frames + first, stack->count * sizeof *stack->frames);
    }
    wording_add_stack(out, stack, frames);
}

static void add_group(struct buffer *out, const struct heap_group *group, bool is_whole)
{
    add_columns(out, group->fate, group->amount, group->rate,
                group->is_mapping ? "mapping" : "block");
    add_stack(out, group->stack,
              is_whole                   ? group->stack->count
              : group->fate == FATE_LOST ? LOST_FRAMES_SHOWN
                                         : KEPT_FRAMES_SHOWN);
    if (group->fate != FATE_LOST) {
        buffer_add(out, ", reachable from ");
        wording_add_name(out, group->root_name ?: roots[group->root.kind].words);
    }
    buffer_add_char(out, '\n');
}

void verdict_add_text(struct buffer *out, const struct heap_verdict *verdict, bool is_whole)
{
    add_heading(out, verdict);
    for (enum fate fate = 0; fate < FATES; fate++) {
        struct amount rest = verdict->totals[fate];
        size_t others = verdict->group_counts[fate];

        vector_each(group, &verdict->groups) {
            if (group->fate != fate)
                continue;
            add_group(out, group, is_whole);
            rest.bytes -= group->amount.bytes;
            rest.blocks -= group->amount.blocks;
            others--;
        }
        if (others > 0) {
            add_columns(out, fate, rest, 0, "block");
            buffer_add_format(out, "from %zu other stack%s; -v lists them\n", others,
                              plural(others));
        }
    }
    if (verdict->has_gaps)
        buffer_add(out, "Blocks that generated code allocated are not counted.\n");
}

static void add_json_amount(struct buffer *out, struct amount amount)
{
    json_add_number_member(out, "bytes", (int64_t)amount.bytes);
    json_add_number_member(out, "blocks", (int64_t)count_of(amount));
}

static void add_json_process(struct json_writer *writer, struct buffer *out,
                             const struct heap_verdict *verdict)
{
    json_begin_object(out, "heap_usage");
    json_add_number_member(out, "pid", verdict->pid);
    json_add_bytes_member(writer, out, "comm", verdict->name);
    json_add_bool_member(out, "running", !verdict->has_exited);
    json_add_bool_member(out, "has_older_blocks", verdict->has_older);
    json_add_bool_member(out, "has_unseen_blocks", verdict->has_gaps);
    json_add_number_member(out, "duration_ns", verdict->duration);
    json_add_number_member(out, "allocations", (int64_t)verdict->allocations);
    json_add_known_member(out, "sample_bytes", verdict->interval, verdict->interval != 0);
    for (enum fate fate = 0; fate < FATES; fate++) {
        json_open_object(out, fates[fate].word);
        add_json_amount(out, verdict->totals[fate]);
        buffer_add_char(out, '}');
    }
    json_end_object(writer, out);
}

void verdict_add_json(struct buffer *out, const struct heap_verdict *verdict)
{
    struct json_writer writer = {0};

    add_json_process(&writer, out, verdict);
    vector_each(group, &verdict->groups) {
        json_begin_object(out, "heap_group");
        json_add_number_member(out, "pid", verdict->pid);
        json_add_text_member(out, "state", fates[group->fate].word);
        add_json_amount(out, group->amount);
        json_add_bool_member(out, "mapped", group->is_mapping);
        json_add_key(out, "bytes_per_second");
        buffer_add_format(out, "%.6g", group->rate);
        json_add_text_member(out, "root",
                             group->fate == FATE_LOST ? NULL : roots[group->root.kind].key);
        json_add_bytes_member(&writer, out, "root_name", group->root_name);
        json_add_stack_member(&writer, out, group->stack);
        json_end_object(&writer, out);
    }
    json_writer_free(&writer);
}

void verdict_draw(struct flame_graph *graph, const struct heap_verdict *verdict)
{
    vector_each(group, &verdict->groups) {
        const struct stack *stack = group->stack;
        struct flame_node *node = flame_stack_base(graph, verdict->name, stack);
        struct phrase label = phrase("[%s]", fates[group->fate].word);

        for (size_t i = stack->count; i-- > 0;)
            node = flame_child(graph, node, flame_frame_of_code(graph, &stack->frames[i]));
        node = flame_child(graph, node, flame_frame(graph, FRAME_LABEL, label.text, ""));
        node->self.now += (double)group->amount.bytes;
    }
}
