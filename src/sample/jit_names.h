/* The frames of generated code. A runtime may name its code long after it ran, so what has no name
 * yet is looked up again when its process ends. */
#ifndef SAMPLE_JIT_NAMES_H
#define SAMPLE_JIT_NAMES_H

#include "flame/graph.h"
#include "sample/code_map.h"

/* advise is told what to run to get better stacks, once for each runtime that needs it. */
struct jit_names *jit_names_new(struct flame_graph *graph,
                                void (*advise)(void *context, const char *text), void *context);

/* Ends every process first. */
void jit_names_free(struct jit_names *names);

/* It may be a placeholder. */
struct flame_frame *jit_names_find(struct jit_names *names, struct code_map *code,
                                   remote_addr address);

/* A stack could not be followed out of such a frame. */
void jit_names_note_break(struct jit_names *names, struct code_map *code);

/* These give placeholders their meaning. */
void jit_names_end_process(struct jit_names *names, pid_t pid);
void jit_names_end_all(struct jit_names *names);

#endif
