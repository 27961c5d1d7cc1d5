/* Wires --heap-check, for a command, to the engine and the outputs. */
#ifndef CLI_HEAP_CHECK_H
#define CLI_HEAP_CHECK_H

#include "cli/outputs.h"

struct heap_check;

/* NULL if no heap is to be guarded. */
struct heap_check *heap_check_new(struct outputs *outputs);
struct extension *heap_check_extension(const struct heap_check *check);

/* Writes the last line. It is a fault too if nothing could be checked. */
void heap_check_conclude(struct heap_check *check);

/* After the engine. Accepts NULL. */
void heap_check_free(struct heap_check *check);

#endif
