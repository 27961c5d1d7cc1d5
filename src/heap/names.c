#include "heap/names.h"

#include "base/text.h"
#include "inspect/stacks.h"
#include "report/wording.h"
#include "report/wording_stack.h"

/* Generated code has no end of places. */
enum { MAX_FRAMES = 1 << 18 };

static const char *keep(struct names *names, const char *text)
{
    return text ? dict_intern(&names->texts, text) : NULL;
}

void names_note(struct names *names, const struct stack *stack)
{
    for (size_t i = 1; i < stack->count && names->frames.count < MAX_FRAMES; i++) {
        const struct stack_frame *frame = &stack->frames[i];
        if (map_get(&names->frames, frame->pc))
            continue;

        struct stack_frame *copy = ARENA_NEW(&names->arena, struct stack_frame);
        *copy = *frame;
        copy->module = keep(names, frame->module);
        copy->function = keep(names, frame->function);
        map_put(&names->frames, frame->pc, copy);
    }
}

void names_free(struct names *names)
{
    map_free(&names->frames);
    dict_free(&names->texts);
    arena_free(&names->arena);
}

struct unwinder *names_new_unwinder(void)
{
    return unwinder_new(&(struct unwinder_options){
        .sources = true, .inlines = true, .bare_names = true, .names_only = true});
}

/* NULL if the plain frame is to be used. The C library's lines are large, and of no interest. */
static struct stack *look_up(struct unwinder *unwinder, struct snapshot *snapshot,
                             const struct stack_frame *plain)
{
    const struct mapping *mapping = maps_find(&snapshot->maps, plain->pc - 1);

    if (!mapping || !plain->module || frame_is_in_runtime(plain) ||
        !starts_with(mapping->path, plain->module))
        return NULL;

    struct snapshot_thread in_call = {.frame = frame_at(snapshot->abi, plain->pc - 1, 0)};
    struct stack *found = snapshot_stack(unwinder, snapshot, &in_call);
    for (struct stack_frame *frame = found->frames; frame < found->frames + found->count; frame++) {
        frame->pc = plain->pc;
        frame->offset = plain->offset;
        frame->function_offset = frame->is_inlined ? 0 : plain->function_offset;
    }
    return found;
}

struct stack *names_stack(const struct names *names, struct unwinder *unwinder,
                          struct snapshot *snapshot, const struct origin_record *origin,
                          size_t limit)
{
    struct stack head = {origin->depth < limit ? STACK_COMPLETE : STACK_TOO_DEEP};
    auto_buffer struct buffer whole = {0};
    VECTOR(struct stack *) parts = {0};

    buffer_add_bytes(&whole, &head, sizeof head);
    for (size_t i = 0; i < origin->depth; i++) {
        struct stack_frame bare = {.pc = origin->callers[i]};
        const struct stack_frame *plain = map_get(&names->frames, bare.pc) ?: &bare;
        struct stack *part = look_up(unwinder, snapshot, plain);
        size_t count = part ? part->count : 0;

        buffer_add_bytes(&whole, count > 0 ? part->frames : plain, MAX(count, 1) * sizeof *plain);
        head.count += MAX(count, 1);
        vector_push(&parts, part);
    }
    memcpy(whole.bytes, &head, sizeof head);

    struct stack *stack = stack_copy((const struct stack *)whole.bytes);
    vector_each(part, &parts)
        free(*part);
    vector_free(&parts);
    return stack;
}
