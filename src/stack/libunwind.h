/* libunwind knows all of DWARF's expression language, so it takes the steps that a recipe cannot.
 * It costs over ten times as much a frame, and is loaded when first needed. It reads only the
 * program's memory: its own ptrace accessors would open and map any path that the program chose. */
#ifndef STACK_LIBUNWIND_H
#define STACK_LIBUNWIND_H

#include "arch/unwind.h"
#include "stack/process_view.h"

/* Where the system has no libunwind, every step fails. */
struct libunwind *libunwind_load(void);
void libunwind_unload(struct libunwind *libunwind);

/* For the native ABI. Turns the registers into the caller's, by the row for an address in the
 * table whose .eh_frame_hdr is at index. */
bool libunwind_step(const struct libunwind *libunwind, const struct process_view *view,
                    remote_addr index, remote_addr address,
                    struct frame_registers *registers) MUST_CHECK;

#endif
