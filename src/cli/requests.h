/* What the user has asked of the tracing process, by signals to it or to the front. */
#ifndef CLI_REQUESTS_H
#define CLI_REQUESTS_H

#include "base/base.h"

#include <signal.h>

struct requests {
    volatile sig_atomic_t ending_signal; /* the first, or 0 */
    volatile sig_atomic_t suspended;
    volatile sig_atomic_t impatient; /* the engine must not wait on output: one of those is new */
    volatile sig_atomic_t program;   /* the pid to pass an ending signal on to, or 0 */
    volatile sig_atomic_t log;       /* its fd while it is open, or 0 */
};

/* A signal handler can reach nothing but a global. */
extern struct requests requests;

/* Installs the handlers, and unblocks their signals in the calling thread. Unless the trace is
 * endable, only the front's death ends it. */
void requests_listen(bool endable);

/* For a thread that writes the last output: only the front's death is to interrupt it. */
void requests_heed_front(void);

#endif
