/* The layout of a frame whose code has no unwind table, as musl and some assembly have none. */
#ifndef STACK_INFERENCE_H
#define STACK_INFERENCE_H

#include "arch/unwind.h"

#include <elfutils/libdw.h>

/* Code is read from its file, since in memory it may hold breakpoints. Addresses are offsets. */
struct code_file {
    const struct abi *abi;
    int fd;
};

/* Shorter, or empty, where the file has less. */
struct code code_file_read(struct code_file file, uint64_t offset, size_t length);

/* Whether pc is in the code that a signal handler returns to. */
bool infer_signal_layout(struct code_file file, uint64_t pc, struct frame_layout *layout);

/* Follows the code from pc to a return, to see what it would do to the registers on the way. Fails
 * in a function that never returns. */
bool infer_from_return(struct code_file file, uint64_t pc, bool follows_call,
                       struct frame_layout *layout);

/* Which register to go by, if both would do. The stack pointer is always known, but is wrong after
 * a loop that pushes. */
enum anchor { ANCHOR_STACK_POINTER, ANCHOR_FRAME_POINTER };

/* Follows a function from its start to pc, to see what it has done to them. */
bool infer_from_start(struct code_file file, uint64_t start, uint64_t pc, enum anchor preferred,
                      struct frame_layout *layout);

/* The same where a function has no symbol, but has rows in an unwind table. The address is pc as
 * the file was linked. */
bool infer_from_table_start(struct code_file file, Dwarf_CFI *table, uint64_t pc, uint64_t address,
                            struct frame_layout *layout);

#endif
