/* The snapshot in a core file: ours, gcore's or the kernel's. */
#ifndef INSPECT_CORE_READER_H
#define INSPECT_CORE_READER_H

#include "base/error.h"
#include "inspect/snapshot.h"

/* Fails only if the file is no core at all. A damaged one gives what it can, perhaps no threads. */
struct error *core_open(const char *path, struct snapshot **snapshot) MUST_CHECK;

/* Its strings are the program's own text. */
struct core_facts {
    const char *command; /* its beginning; "" if unknown */
    int signal;          /* that the first thread was about to get, or 0 */
    bool has_fault_address;
    remote_addr fault_address;
    VECTOR(const char *) problems; /* each says what cannot be read, and why */
};

/* These are for the snapshot of a core, and their results last as long as it does. */

const struct core_facts *core_facts(struct snapshot *snapshot);

/* Why a mapped address cannot be read. */
const char *core_explain_gap(struct snapshot *snapshot, remote_addr address);

#endif
