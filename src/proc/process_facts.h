/* The facts that are read afresh each time, so that a source keeps nothing for them. */
#ifndef PROC_PROCESS_FACTS_H
#define PROC_PROCESS_FACTS_H

#include "base/buffer.h"
#include "event/event.h"

/* As source.fact does. */
bool process_fact(const struct thread *thread, enum fact fact, int key, struct buffer *out);

#endif
