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
