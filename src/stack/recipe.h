/* How to get from the registers of a frame to those of its caller. */
#ifndef STACK_RECIPE_H
#define STACK_RECIPE_H

#include "arch/unwind.h"
#include "base/arena.h"
#include "stack/process_view.h"

#include <elfutils/libdw.h>

struct expression {
    const Dwarf_Op *operations;
    size_t count; /* 0 if the value is unknown */
};

struct rule {
    unsigned subject;
    struct expression value;
};

struct recipe {
    bool is_root;         /* there is no caller */
    bool is_signal_frame; /* the caller was interrupted, and made no call */
    bool is_guess;        /* no table gave it, so its result needs checking */
    struct expression frame_address;
    unsigned return_column; /* the register that then has the caller's program counter */
    size_t count;
    struct rule rules[]; /* other registers keep their values */
};

/* NULL if the row is damaged. */
struct recipe *recipe_from_row(struct arena *arena, const struct abi *abi, Dwarf_Frame *row);
struct recipe *recipe_from_layout(struct arena *arena, const struct abi *abi,
                                  const struct frame_layout *layout);

/* The part of a thread's stack that was last read. Set the view, and a length of 0. */
struct stack_window {
    const struct process_view *view;
    remote_addr start;
    size_t length;
    uint8_t bytes[MIN_PAGE_SIZE];
};

/* Turns the registers into the caller's. Fails, changing nothing, if its program counter cannot
 * be found. */
bool recipe_follow(const struct recipe *recipe, const struct abi *abi, struct stack_window *window,
                   struct frame_registers *registers) MUST_CHECK;

#endif
