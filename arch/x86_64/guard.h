/* The tracer's view of the resident allocator's code, and of a program that has it. */
#ifndef ARCH_X86_64_GUARD_H
#define ARCH_X86_64_GUARD_H

#include "arch/unwind.h"
#include "arch/x86_64/guard/entrance.h"

/* It begins with a struct resident_header. */
extern const struct resident_header resident_image;
extern const uint32_t resident_image_size;

enum { DIVERSION_SIZE = 96 };

/* What leads a function into the resident allocator. */
struct diversion {
    uint8_t stub[DIVERSION_SIZE];
    struct code jump;     /* for the function's entry */
    remote_addr original; /* in the stub: it does what the function did */
};

/* The text begins with the function, and may run on past it. The stub is to lie at place, and goes
 * to the address that is stored at hook. Fails if the place is too far, or the code cannot move. */
bool diversion_build(struct diversion *diversion, const struct text *text, size_t function_size,
                     remote_addr place, remote_addr hook) MUST_CHECK;

struct innermost_frame frame_at_entry(remote_addr function, remote_addr stack_pointer,
                                      const uint64_t kept[KEPT_REGISTERS]);

/* At the entry of a function that does nothing. */
void registers_return(pid_t tid, struct registers *registers);

/* Whether the instruction that the thread stands at writes to this address, on which it faulted. */
bool fault_is_write(pid_t tid, const struct registers *registers, remote_addr address);

#endif
