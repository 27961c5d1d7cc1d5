/* The heap check's parts in the tracer, to each other. */
#ifndef GUARD_STATE_H
#define GUARD_STATE_H

#include "arch/x86_64/guard.h"
#include "engine/task.h"
#include "guard/guard.h"
#include "guard/resident/layout.h"
#include "image/image.h"
#include "proc/link_map.h"

struct guard {
    struct extension extension;
    struct guard_options options;
    struct heap_coverage coverage;
    bool has_checked;
    struct map threads; /* struct guarded_thread, by its own address */
    struct map seen;    /* the hashes of errors */
};

/* A program that has been execed, and has not got the allocator yet. */
struct startup {
    struct link_map_source loader;
    remote_addr breakpoint; /* in the loader; 0 if there is none */
    uint8_t original[MAX_BREAKPOINT_LENGTH];
    struct proc_status signals; /* as they were before it */
};

/* One address space. */
struct guarded_heap {
    size_t references, running; /* threads; and those that have not begun to exit */
    int memory;
    struct startup startup;

    remote_addr code; /* of the resident allocator; 0 if it has none */
    struct range pool;
    struct range allocator;   /* the file that has malloc */
    uint64_t passed, guarded; /* as far as the coverage includes them */
    struct maps maps;         /* as they were at the last new error */
};

struct guarded_thread {
    struct guard *guard;
    struct task *task;
    struct guarded_heap *heap; /* NULL if it is unknown */
    bool is_running, has_execed;
    remote_addr retried;     /* the address of a fault in a live block, which it was sent back to */
    remote_addr let_through; /* that of its last error */
};

#define RESIDENT_AT(heap, member) \
    ((heap)->code + RESIDENT_CODE_SIZE + offsetof(struct resident, member))

/* Reads a member of struct resident. Returns whether all of it could be read. */
#define RESIDENT_READ(heap, member, out) \
    (memory_peek((heap)->memory, RESIDENT_AT(heap, member), out, sizeof *(out)) == sizeof *(out))

#define RESIDENT_SET(heap, flag) \
    memory_poke((heap)->memory, RESIDENT_AT(heap, flag), &(bool){true}, sizeof(bool))

/* guard.c */
void guard_count(struct guard *guard, struct guarded_heap *heap);

/* Tells the user, and frees the reason. */
void guard_give_up(struct guarded_thread *thread, struct error *reason);

/* startup.c: each installs the allocator if the time has come. */

/* At an interrupt stop after an exec. */
void startup_begin(struct guarded_thread *thread);

/* At a SIGTRAP. Returns whether it was ours. */
bool startup_claim_trap(struct guarded_thread *thread, const siginfo_t *signal);
void startup_cancel(struct guarded_heap *heap);

/* allocator.c */

struct loaded_object {
    struct image *image;
    remote_addr bias;
    const struct symbols *symbols; /* all of them, of a static program; otherwise NULL */
};

typedef VECTOR(struct loaded_object) object_list;

struct allocator_function {
    const char *name;
    struct range code;
    enum purpose purpose;
    enum entrance entrance;
    size_t object;
};

struct allocator {
    VECTOR(struct allocator_function) functions; /* malloc first; each address once */
    bool realloc_to_nothing_frees;
};

/* The functions that the program's calls will reach. Free them whether or not this succeeds. */
struct error *allocator_find(struct allocator *allocator, const object_list *objects) MUST_CHECK;

/* install.c: the program has one thread, which is stopped. It is unharmed if this fails. */
struct error *install_resident(struct guarded_thread *thread,
                               const object_list *objects) MUST_CHECK;

/* judge.c */

/* At a signal. These return whether it was ours, and is not to be delivered. */
bool judge_fault(struct guarded_thread *thread, const siginfo_t *signal);
bool judge_request(struct guarded_thread *thread);

/* Checks the canaries of the blocks that are still live. */
void judge_at_exit(struct guarded_thread *thread);

/* evidence.c */

struct suspect {
    size_t index;
    struct slot slot;
};

/* Of the slot with this address, or the next slot if its block is nearer. */
bool evidence_find_slot(const struct guarded_heap *heap, remote_addr address,
                        struct suspect *suspect) MUST_CHECK;

/* The first byte of a canary that has changed, or 0. */
remote_addr evidence_find_damage(const struct guarded_heap *heap, const struct slot *slot);

/* Completes the error, and hands it on. suspect is NULL if there is no block, and frame if no
 * thread was caught in the act. */
void evidence_report(struct guarded_thread *thread, struct heap_error error,
                     const struct suspect *suspect, const struct innermost_frame *frame);

#endif
