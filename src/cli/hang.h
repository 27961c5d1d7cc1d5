/* Says who waits for whom. */
#ifndef CLI_HANG_H
#define CLI_HANG_H

#include "cli/options.h"
#include "inspect/snapshot.h"

/* In the processes that -p names, and their descendants. */
struct error *hang_run(const struct options *options) MUST_CHECK;

/* In a core. This adds the lines, as text or JSON. */
void hang_add_core(struct buffer *out, const struct options *options, struct snapshot *core);

#endif
