/* The probe module's parts, to each other. */
#ifndef PROBE_STATE_H
#define PROBE_STATE_H

#include "base/dict.h"
#include "probe/probes.h"
#include "probe/space.h"

struct probes {
    struct extension extension;
    struct probe_options options;
    struct map threads; /* struct probed, by its own address */
    struct dict strings;
    VECTOR(const char *) library_names; /* of all that were seen, for suggestions */
    bool *matched;                      /* for each pattern */
    bool imports_found;
    size_t next_unmatched;
    struct space *orphan_origin; /* of the latest task to be killed in the middle of a fork */
};

/* The program's own action for SIGTRAP, which its threads share. */
struct trap_action {
    size_t references;
    bool stale;
    bool custom, ignored;
    uint8_t raw[32]; /* the kernel's struct sigaction, if custom */
};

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
    VECTOR(struct frame *) frames; /* of calls in progress, oldest first */
    VECTOR(struct deferred_step) deferred;
    struct trap_action *trap_action;
    bool trap_blocked;
};

/* probes.c */

/* A copy that lasts as long as the probes do. */
const char *probes_intern(struct probes *probes, const char *text);

/* traps.c */
bool traps_claim_signal(struct task *task, const siginfo_t *signal);

/* After a handler has returned, or a signal turned out to have none. */
void traps_resume_deferred(struct probed *probed);

/* Lifts every breakpoint of the space; and if all_quiet, gives back its slots. */
void traps_remove_all(struct probed *probed, bool stopped, bool all_quiet);
void traps_give_up_if_forbidden(struct probed *probed);

/* loader.c */

/* Finds the loader of a new or newly attached space, and whatever it has loaded so far. */
void loader_start(struct probed *probed);
void loader_sync(struct probed *probed);

/* targets.c */

/* path is where the kernel says that the file is; asked_for is what the loader was asked for. */
bool targets_select(struct probes *probes, const char *name, const char *path,
                    const char *asked_for);

/* Plants what is wanted in the objects from this index on. */
void targets_plant_exports(struct probed *probed, size_t first_new);
void targets_plant_imports(struct probed *probed);
void targets_add(struct probed *probed, remote_addr address, struct target target);

/* callers.c */

/* Which of a breakpoint's targets a call with this return address is for; NULL if none applies. */
const struct target *callers_choose_target(const struct space *space,
                                           const struct breakpoint *breakpoint,
                                           remote_addr return_address);

/* Of the exported function at the address; none if there is no such function. */
struct jumps callers_find_jumps(const struct space *space, remote_addr function, const char *name);

/* calls.c */
void calls_on_breakpoint(struct probed *probed, const struct breakpoint *breakpoint,
                         const struct registers *registers);
void calls_end_all(struct probed *probed, enum call_state state);

/* facts.c */
bool facts_find(struct live_source *live, enum fact fact, struct buffer *out);

/* sigtrap.c */
void sigtrap_inherit(struct probed *probed, const struct probed *from, bool shared);
void sigtrap_release(struct probed *probed);

/* At an interrupt stop. */
void sigtrap_refresh(struct probed *probed);
void sigtrap_on_syscall(struct probed *probed);

/* Undoes what the kernel did to deliver a breakpoint's signal. */
void sigtrap_repair(struct probed *probed);

#endif
