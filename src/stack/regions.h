/* Which module lies at an address of a process. The calls that change mappings may go unseen, so
 * each region is checked again for each stack that runs through it. */
#ifndef STACK_REGIONS_H
#define STACK_REGIONS_H

#include "event/event.h"
#include "stack/module.h"

struct regions *regions_new(struct site_details details);
void regions_free(struct regions *regions);
void regions_forget(struct regions *regions, pid_t pid);

/* These begin a stack, and may free the modules of earlier ones. A view that is given is taken at
 * its word. */
const struct process_view *regions_begin_live(struct regions *regions, const struct thread *thread);
void regions_begin(struct regions *regions, const struct process_view *view);

struct region {
    struct mapped_file file; /* valid until the next search; no mapping unless code is there */
    struct module *module;   /* NULL for generated code */
};

struct region regions_find(struct regions *regions, remote_addr address);

#endif
