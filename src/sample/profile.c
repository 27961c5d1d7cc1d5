#include "sample/profile.h"

#include "sample/jit_names.h"
#include "sample/kernel_symbols.h"
#include "sample/sample_view.h"
#include "stack/mapped_file.h"
#include "stack/unwinder.h"

/* The copy of the stack is the nearer limit. */
enum { PROFILE_FRAME_LIMIT = 4096 };

/* A period here says only that the weights are times. */
static const struct flame_measure measures[] = {
    [PROFILE_CPU] = {"CPU time", "cpu", "samples", SECOND},
    [PROFILE_WALL] = {"Wall time", "wall", "samples", SECOND},
    [PROFILE_OFF_CPU] = {"Off-CPU time", "off-cpu", "samples", SECOND},
    [PROFILE_PAGE_FAULTS] = {"Page faults", "page-faults", "faults"},
    [PROFILE_CONTEXT_SWITCHES] = {"Context switches", "context-switches", "switches"},
    [PROFILE_CACHE_MISSES] = {"Cache misses", "cache-misses", "misses"},
};

const char *profile_kind_name(enum profile_kind kind)
{
    return measures[kind].name;
}

static void add_notice(void *context, const char *text)
{
    struct profile *profile = context;

    vector_push(&profile->notices, xstrdup(text));
}

struct profile *profile_new(struct sampling sampling, const char *subject, size_t frame_limit)
{
    struct profile *profile = NEW(struct profile);
    struct flame_measure measure = measures[sampling.kind];

    measure.period /= sampling.frequency;
    profile->graph = flame_graph_new(measure, subject);
    profile->jit = jit_names_new(profile->graph, add_notice, profile);
    profile->unwinder =
        unwinder_new(&(struct unwinder_options){.frame_limit = frame_limit ?: PROFILE_FRAME_LIMIT,
                                                .inlines = true,
                                                .bare_names = true,
                                                .tries_frame_pointers = true,
                                                .warn = add_notice,
                                                .context = profile});
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    vector_each(notice, &profile->notices)
        free(*notice);
    vector_free(&profile->notices);
    jit_names_free(profile->jit);
    kernel_symbols_free(profile->kernel);
    unwinder_free(profile->unwinder);
    flame_graph_free(profile->graph);
    free(profile);
}

static struct stack *unwind(struct profile *profile, const struct sample *sample)
{
    struct sample_view view = sample_view_of(sample);

    if (sample->frame.abi)
        return unwinder_walk(profile->unwinder, &view.view, &sample->frame);

    return stack_unknown();
}

/* Compilers that run in the program write to anonymous or shared memory. */
static bool is_generated(const struct mapping *mapping)
{
    return mapping_has_file(mapping) ? mapping->shared : !mapped_file_is_vdso(mapping);
}

static struct flame_node *add_user_frames(struct profile *profile, const struct sample *sample,
                                          const struct stack *stack)
{
    struct flame_graph *graph = profile->graph;
    struct flame_node *node = flame_stack_base(graph, sample->code->name, stack);

    for (size_t i = stack->count; i-- > 0;) {
        const struct stack_frame *frame = &stack->frames[i];
        remote_addr address = frame->pc - (i > 0 && frame->pc != stack->frames[0].pc);
        const struct mapping *mapping = maps_find(&sample->code->maps, address);

        /* Within an exec, the registers are still those of the former program. */
        if (!mapping || !mapping->executable)
            continue;
        if (!is_generated(mapping)) {
            node = flame_child(graph, node, flame_frame_of_code(graph, frame));
            continue;
        }
        node = flame_child(graph, node, jit_names_find(profile->jit, sample->code, address));
        if (i == stack->count - 1 && stack->end == STACK_BROKEN)
            jit_names_note_break(profile->jit, sample->code);
    }
    return node;
}

static struct flame_node *add_kernel_frames(struct profile *profile, const struct sample *sample,
                                            struct flame_node *node)
{
    for (size_t i = sample->kernel_count; i-- > 0;) {
        profile->kernel = profile->kernel ?: kernel_symbols_read();

        const char *name = kernel_symbols_find(profile->kernel, sample->kernel[i] - (i > 0));
        struct flame_frame *frame =
            flame_frame(profile->graph, FRAME_KERNEL, name ?: "[kernel]", "");
        if (name || frame != node->frame)
            node = flame_child(profile->graph, node, frame);
    }
    return node;
}

static void weigh(struct profile *profile, struct flame_node *node, uint64_t weight, bool is_rooted)
{
    uint64_t samples = profile->graph->measure.period != 0 ? weight : weight > 0;

    if (!node) {
        profile->lost += samples;
        return;
    }
    node->self.now += (double)weight;
    profile->samples += samples;
    profile->rooted += is_rooted ? samples : 0;
}

void profile_add(struct profile *profile, const struct sample *sample)
{
    auto_free struct stack *stack = unwind(profile, sample);
    struct flame_node *node =
        add_kernel_frames(profile, sample, add_user_frames(profile, sample, stack));

    if (!sample->wait) {
        weigh(profile, node, sample->weight, flame_stack_is_rooted(stack));
        return;
    }
    sample->wait->node = flame_child(
        profile->graph, node, flame_frame(profile->graph, FRAME_WAIT, sample->wait_name, ""));
    sample->wait->is_incomplete = !flame_stack_is_rooted(stack);
}

void profile_end_wait(struct profile *profile, const struct sampled_wait *wait, uint64_t weight)
{
    weigh(profile, wait->node, weight, !wait->is_incomplete);
}

void profile_end_process(struct profile *profile, pid_t pid)
{
    jit_names_end_process(profile->jit, pid);
}

void profile_settle(struct profile *profile)
{
    jit_names_end_all(profile->jit);
    flame_graph_settle(profile->graph);
}
