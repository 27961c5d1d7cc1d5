/* The facts that the model of processes and its reports ask for. */
#ifndef PROC_PROCESS_FACTS_H
#define PROC_PROCESS_FACTS_H

#include "base/buffer.h"
#include "event/event.h"

/* As source.fact does. */
bool process_fact(const struct thread *thread, enum fact fact, int key, struct buffer *out);

#endif
