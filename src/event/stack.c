#include "event/stack.h"

#include "base/hash.h"

uint64_t stack_hash(const struct stack *stack)
{
    uint64_t hash = HASH_START;

    for (const struct stack_frame *at = stack->frames; at < stack->frames + stack->count; at++) {
        hash = hash_text(hash, at->module ?: "");
        hash = hash_bytes(hash, at->module ? &at->offset : &at->pc, sizeof(uint64_t));
    }
    return hash;
}

static size_t size_of_text(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static const char *place_text(char **room, const char *text)
{
    const char *copy = text ? memcpy(*room, text, size_of_text(text)) : NULL;

    *room += size_of_text(text);
    return copy;
}

struct stack *stack_copy(const struct stack *stack)
{
    if (!stack)
        return NULL;

    size_t size = sizeof *stack + stack->count * sizeof *stack->frames, texts = 0;
    for (const struct stack_frame *at = stack->frames; at < stack->frames + stack->count; at++)
        texts += size_of_text(at->module) + size_of_text(at->function) + size_of_text(at->source);

    struct stack *copy = memcpy(xcalloc(1, size + texts), stack, size);
    char *room = (char *)copy + size;
    for (struct stack_frame *at = copy->frames; at < copy->frames + copy->count; at++) {
        at->module = place_text(&room, at->module);
        at->function = place_text(&room, at->function);
        at->source = place_text(&room, at->source);
    }
    return copy;
}

struct stack *stack_unknown(void)
{
    struct stack *stack = NEW(struct stack);

    stack->end = STACK_BROKEN;
    return stack;
}
