/* -D: the process that the user started becomes the program, so that its parent sees the program's
 * id, signals and status. The tracer is a grandchild, whose parent has exited. */
#ifndef CLI_DAEMON_H
#define CLI_DAEMON_H

#include "cli/options.h"

/* The process that waits to be launched. */
struct waiting_program {
    pid_t pid;
    int channel;
};

/* Returns in a child, which may still refuse to go on: by exiting, it makes the program's process
 * exit with 1. Whatever it starts meanwhile is no child of the program. */
void daemon_split(const struct program *program, struct waiting_program *waiting);

/* Returns in the tracer, with every signal blocked, once it may seize the program. */
void daemon_detach(const struct waiting_program *waiting, enum daemon_mode mode);

#endif
