/* One trace, from the first attach to the exit status. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "cli/options.h"

/* Returns an error if the trace cannot be set up. Otherwise it returns in the tracing process
 * only, once the front has been told how to end. */
struct error *session_run(const struct options *options) MUST_CHECK;

#endif
