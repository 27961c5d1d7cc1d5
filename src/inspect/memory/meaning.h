/* What the bytes at a place seem to be. */
#ifndef INSPECT_MEMORY_MEANING_H
#define INSPECT_MEMORY_MEANING_H

#include "inspect/memory/places.h"

/* The C++ class whose objects hold this address as that of their vtable, for the caller to free; or
 * NULL. Its name comes from a symbol, or else from its type information. */
char *class_of_vtable(struct places *places, remote_addr address);

/* That of the object at an address. */
char *class_of_object(struct places *places, remote_addr address);

/* Appends up to limit bytes of the text that is there. Fails if it does not look like a string. */
bool read_string(struct places *places, const struct place *place, size_t limit, struct buffer *out,
                 bool *is_cut) MUST_CHECK;

/* How many of the bytes, from the first, are printable UTF-8. */
size_t text_length(const char *bytes, size_t size);

#endif
