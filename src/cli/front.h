/* The process that the user started is only a front; its child does the tracing.
 *
 * Once a program has a seccomp filter or breakpoints, its tracer's death would harm it. The front
 * can be killed in any way at all, and the child, in a process group of its own, then puts the
 * program right. The front passes signals on, and ends as the child tells it to. */
#ifndef CLI_FRONT_H
#define CLI_FRONT_H

#include "cli/options.h"

/* What the front sends, with sigqueue. */
enum {
    SIGNAL_FRONT_DIED = SIGUSR1,
    SIGNAL_FRONT_SUSPENDED = SIGUSR2, /* value: whether it is now */
    /* SIGINT, SIGTERM, SIGHUP and SIGQUIT. value: whether the program still needs to get it */
};

struct front {
    int channel; /* to the front */
};

/* Returns in the child, with every signal blocked. In the front it never returns. reader: a child
 * that takes the output and must end first, or 0. */
void front_split(struct front *front, enum interruption interruption, pid_t reader);

/* Makes the front end as a process with this wait status did. If the child lingers, the front
 * does not wait for it. */
void front_release(struct front *front, int wait_status, bool lingers);

/* Blocks them all, and lets children be waited for; and puts that back as it was. */
void front_block_signals(void);
void front_restore_signals(void);

/* The signals that end a trace. */
void front_ending_signals(sigset_t *signals);

/* So that a reader of the program's pipes sees their end when the program closes them. Standard
 * error stays; standard input and output become /dev/null. */
void close_inherited_files(void);
void close_standard_file(int fd);

#endif
