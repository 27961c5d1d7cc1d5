/* One address space: the objects that are loaded in it, and our breakpoints in them. */
#ifndef PROBE_SPACE_H
#define PROBE_SPACE_H

#include "base/map.h"
#include "image/image.h"
#include "probe/heap_state.h"
#include "probe/rules.h"
#include "probe/shortcut.h"
#include "proc/maps.h"

/* A loaded ELF file. */
struct object {
    remote_addr dynamic; /* its identity */
    remote_addr bias;
    struct image *image; /* NULL for the vDSO, and for a file that cannot be read */
    const char *name;
    remote_addr start, end;       /* of the vDSO */
    remote_addr slack, slack_end; /* unused bytes after its code, for slots */
    struct selection selection;
    bool listed; /* seen in the latest walk of the loader's list */
    bool has_allocator;

    /* From its full symbol table, if that was read. */
    unsigned families; /* of the libraries that are linked into it */
    bool is_go, has_errno;
    uint64_t errno_offset;      /* among its thread-local variables */
    remote_addr errno_function; /* __errno_location, or 0 */
};

enum target_kind {
    TARGET_EXPORT, /* the entry of a function, for calls from outside its library */
    TARGET_ENTRY,  /* the entry of a function, for every call */
    TARGET_STUB,   /* a PLT stub */
    TARGET_IMPORT, /* the entry of a function, for the calls that one object makes through its GOT
                    */
};

/* A reason to stop at an address. Its strings outlive every space. */
struct target {
    enum target_kind kind;
    bool is_resolver; /* of an ifunc: what it returns is the real target */
    bool is_local, is_weak;
    const char *symbol, *library;
    remote_addr owner, importer; /* the objects that define it and, if it matters, import it */
    remote_addr resolver;        /* that chose this code, if it is an ifunc's */
    uint64_t size;               /* of the function; 0 unless its code is known to start there */
};

/* What a breakpoint's hit means when it comes from one place. */
struct call_site {
    bool is_wanted;
    struct target target;
    const char *name, *caller;
    const struct call_desc *desc;
    bool is_entry;    /* tail calls count too */
    bool is_imported; /* by some other object, whose tail call this could be */
    bool is_handler;  /* it is the kernel that calls, for a signal */
    bool runs_main;   /* it never returns, and all of the program would be inside it */
    bool leaves_by_jump, in_go, in_executable;
};

/* A function that is watched for what it tells about other calls. */
enum landmark {
    LANDMARK_NONE,
    LANDMARK_LONGJMP,
    LANDMARK_CATCH,
    LANDMARK_MAKE_UCONTEXT,
    LANDMARK_MAKE_FCONTEXT,
};

struct breakpoint {
    remote_addr address;
    uint8_t original[MAX_BREAKPOINT_LENGTH];
    bool planted; /* the record stays after it is lifted, since a thread may have hit it already */
    bool is_return;
    enum landmark landmark;
    enum allocator allocator; /* that begins here */
    bool is_allocator_return;
    uint64_t changed_at; /* the space's change count when it or its slot was last written */
    VECTOR(struct target) targets;
    struct displaced *displaced; /* NULL until the first hit */

    /* Worked out when first needed. */
    struct map sites;    /* by return address */
    struct jumps *jumps; /* of the function that begins here */
};

/* How a thread gets past a breakpoint. */
struct displaced {
    struct instruction instruction;
    remote_addr slot; /* 0 until one is needed */
    uint8_t slot_original[SLOT_SIZE];
    bool in_slack, released;
};

struct space {
    size_t references;
    int memory; /* an fd */
    const struct abi *abi;
    uint64_t changes;

    VECTOR(struct object) objects; /* in the loader's order: the executable first */
    remote_addr loader_hook;       /* called whenever the loader's list changes */
    remote_addr debug_pointer, r_debug;
    bool synced;           /* the loader has had a consistent list */
    bool is_unrelocated;   /* a static program that has not begun */
    bool was_running;      /* before we came */
    bool has_past;         /* it was forked, or attached to */
    bool has_inner_stacks; /* a coroutine's may have been carved out of a thread's */
    struct map goroutines; /* struct call_stack, of those that have calls in progress */

    struct shortcut *shortcut;      /* or NULL */
    struct map breakpoints;         /* by address */
    struct map slots;               /* struct breakpoint, by the address of its slot */
    VECTOR(remote_addr) areas;      /* of slots, which we mapped */
    VECTOR(remote_addr) free_slots; /* in those */

    struct heap_space *heap; /* NULL until an allocator that is followed has been called */
    VECTOR(struct extent) allocator_code;

    size_t unstopped; /* attached threads that must stop once before anything is planted */
    bool unwanted;    /* it is a copy, in a child that is not shown */
    bool withdrawn;
    bool has_volunteer; /* a thread will be parked so that the areas can be unmapped */
};

struct space *space_new(pid_t tid);

/* The space of a forked child. The fork happened after the parent had this many changes. */
struct space *space_fork(const struct space *parent, pid_t tid, uint64_t changes);
struct space *space_share(struct space *space);
void space_release(struct space *space);

/* The object whose code contains the address, or NULL. */
struct object *space_object_at(const struct space *space, remote_addr address);

/* By its identity; NULL if there is none. */
struct object *space_find_object(const struct space *space, remote_addr dynamic);

/* One of those of its file, or NULL. */
const struct mapping *object_mapping(const struct object *object, const struct maps *maps);

/* Drops an object that has been unmapped, without touching the memory where it was. */
void space_forget_object(struct space *space, size_t index);

struct breakpoint *breakpoint_find(const struct space *space, remote_addr address);

/* Plants a breakpoint or finds the one that is there. Other threads may be running. Returns NULL
 * outside the code of known objects, since other code can be rewritten at any time. */
struct breakpoint *breakpoint_plant(struct space *space, remote_addr address);

void breakpoint_forget_sites(struct breakpoint *breakpoint);

/* For good: it will not be planted again. */
void breakpoint_lift(struct space *space, struct breakpoint *breakpoint);

/* 0 if it cannot be read. */
uint64_t space_read_word(const struct space *space, remote_addr address);

/* Whether there is a breakpoint instruction in memory at the address, ours or not. */
bool space_has_trap_at(const struct space *space, remote_addr address);

/* Takes them out of bytes that were read from there. */
void space_hide_breakpoints(const struct space *space, remote_addr address, uint8_t *bytes,
                            size_t size);

/* Code as it would be without our breakpoints; shorter if the memory ends. */
size_t space_read_original(const struct space *space, remote_addr address, uint8_t *bytes,
                           size_t size);
struct code space_read_code(const struct space *space, remote_addr address, size_t length);

#endif
