/* Puts a place into words, or into JSON. */
#ifndef INSPECT_MEMORY_DESCRIBE_H
#define INSPECT_MEMORY_DESCRIBE_H

#include "inspect/memory/places.h"

/* Such as "heap block 0x55e01b4282e0 +16", "server +8 (.bss)" or "thread 30623, register rbx". */
void place_add_text(struct buffer *out, struct places *places, const struct place *place);

/* For a list in which nothing else gives the address: adds that where the words would not. */
void place_add_located_text(struct buffer *out, struct places *places, const struct place *place);

/* Members of the object that is open. */
void place_add_json(struct buffer *out, struct places *places, const struct place *place);

#endif
