/* The names of the kernel's functions. */
#ifndef SAMPLE_KERNEL_SYMBOLS_H
#define SAMPLE_KERNEL_SYMBOLS_H

#include "base/base.h"

/* Empty if the kernel hides its addresses from us. */
struct kernel_symbols *kernel_symbols_read(void);

/* Accepts NULL. */
void kernel_symbols_free(struct kernel_symbols *symbols);

/* NULL if unknown. */
const char *kernel_symbols_find(const struct kernel_symbols *symbols, remote_addr address);

#endif
