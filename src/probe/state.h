/* The probe module's parts, to each other. */
#ifndef PROBE_STATE_H
#define PROBE_STATE_H

#include "probe/frames.h"

struct probes {
    struct extension extension;
    struct rulebook rules;
    struct prototypes *prototypes;
    struct map threads; /* struct probed, by its own address */
    struct dict strings;
    struct heap_probes *heap;    /* NULL unless allocators are followed */
    struct space *orphan_origin; /* of the latest task to be killed in the middle of a fork */
};

/* The program's own action for SIGTRAP, which its threads share. */
struct trap_action {
    size_t references;
    bool stale;
    bool custom, ignored;
    struct raw_action raw; /* if custom */
    size_t users;          /* threads that are waiting to use it, or using it */
    bool is_changing;      /* one of those may set it to be ignored */
    bool is_releasing, has_news;
};

enum trap_use { TRAP_UNUSED, TRAP_AWAITED, TRAP_IN_USE };

/* Where a thread was taken out of a slot for a signal handler. It has been reported there. */
struct deferred_step {
    remote_addr address, stack_pointer;
};

/* A task's extension_state. */
struct probed {
    struct probes *probes;
    struct task *task;
    struct space *space;   /* NULL if nothing is probed in it */
    uint64_t seen_changes; /* of the space, when the task last began a fork */
    bool unstopped;
    struct call_stack stack;
    struct heap_thread *heap;   /* NULL until it is needed */
    remote_addr interrupted_at; /* the stack pointer at a signal, until its handler has begun */
    VECTOR(struct deferred_step) deferred;
    struct trap_action *trap_action;
    bool trap_blocked;
    bool has_used_action; /* which must be read again at its next interrupt stop */
    bool owes_repair;     /* its breakpoint has reset an action that was to ignore */
    enum trap_use trap_use;
    bool is_held, is_leaving, has_trap_pending;
};

/* traps.c */
bool traps_claim_signal(struct task *task, int signal);

/* At the interrupt stop that follows a signal: its handler, if it has one, is about to begin. */
void traps_after_signal(struct probed *probed);

/* After a handler has returned. */
void traps_resume_deferred(struct probed *probed);

/* Lifts every breakpoint of the space; and if all_quiet, gives back its slots. */
void traps_remove_all(struct probed *probed, bool stopped, bool all_quiet);
void traps_give_up_if_forbidden(struct probed *probed);

/* loader.c */

/* Finds the loader of a new or newly attached space, and whatever it has loaded so far. */
void loader_start(struct probed *probed, bool at_exec);
void loader_sync(struct probed *probed);

/* object_file.c. Sets the image of an object whose bias is known, given one of its mappings. */
struct error *object_file_read(const struct probed *probed, const struct maps *maps,
                               const struct mapping *mapping, struct object *object) MUST_CHECK;

/* landmarks.c */
void landmarks_plant_exported(struct space *space, const struct object *object);
void landmarks_consider(struct space *space, const struct object *object,
                        const struct symbol *symbol);
void landmarks_on_hit(struct probed *probed, enum landmark landmark,
                      const struct registers *registers);

/* targets.c */

/* Plants what is wanted in the objects from this index on. */
void targets_plant(struct probed *probed, size_t first_new, const struct maps *maps);
void targets_add(struct probed *probed, remote_addr address, struct target target);

/* families.c. A set of families is a mask. */
unsigned families_marked_by(const char *symbol);

/* The soname of the one among them that describes the function, or NULL. */
const char *families_find(unsigned present, const struct abi *abi, const char *symbol);

/* callers.c */

/* NULL if a call with this return address is not wanted. It lasts until the targets change. */
const struct call_site *callers_find_site(struct probed *probed, struct breakpoint *breakpoint,
                                          remote_addr return_address);

/* Of the function that begins at the breakpoint; none if its extent is unknown. */
struct jumps callers_find_jumps(const struct space *space, struct breakpoint *breakpoint);

/* calls.c */
struct hit calls_on_breakpoint(struct probed *probed, struct breakpoint *breakpoint,
                               const struct registers *registers);

/* The call has what arch_enter_function gives. Only Go needs the registers. Returns NULL if the
 * call is not wanted. */
const struct call_site *calls_on_entry(struct probed *probed, struct breakpoint *breakpoint,
                                       const struct call *call, struct call_frame where,
                                       const struct registers *registers);
void calls_on_return(struct probed *probed, struct call_stack *stack, remote_addr address,
                     const struct registers *registers);

/* NULL unless a call precedes the address. */
struct breakpoint *calls_plant_return(struct space *space, remote_addr address);

/* At the entry. Returns how many calls the syscall is inside. */
unsigned calls_on_syscall(struct probed *probed, const struct call *syscall);

/* Ends the calls that a jump has left, given where the thread's stack now ends. */
void calls_end_below(struct probed *probed, remote_addr stack_pointer);

/* Says whether the thread has been put back before the breakpoint that it last reported. */
void calls_set_rewound(struct probed *probed, const struct registers *registers, bool is_rewound);

/* facts.c */
bool facts_find(struct live_source *live, enum fact fact, struct buffer *out);

/* From the thread pointer. */
bool facts_find_errno(const struct space *space, int64_t *offset);

/* shortcut.c. The hit has what calls_on_breakpoint filled in. */
void shortcut_on_hit(struct probed *probed, const struct breakpoint *breakpoint, struct hit *hit);

/* sigtrap.c */
void sigtrap_inherit(struct probed *probed, const struct probed *from, bool shared);
void sigtrap_release(struct probed *probed);

/* At an interrupt stop. */
void sigtrap_refresh(struct probed *probed);
void sigtrap_on_syscall(struct probed *probed);
bool sigtrap_is_in_sigaction(const struct task *task);

/* Undoes what the kernel did to deliver a breakpoint's signal. */
void sigtrap_repair(struct probed *probed);
void sigtrap_pay_repair(struct probed *probed);

/* gate.c */
bool gate_may_go_on(struct task *task, int signal, bool is_leaving);

/* The thread has left its space, and is about to stop sharing its action for SIGTRAP. */
void gate_leave(struct probed *probed);

#endif
