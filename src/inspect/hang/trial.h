/* Finds the processes that it would hang us to read: a program's files may be on a server that has
 * stopped answering, and a thread may sleep holding the lock of its address space. Such a read
 * cannot always be given up, so a child tries it first. */
#ifndef INSPECT_HANG_TRIAL_H
#define INSPECT_HANG_TRIAL_H

#include "inspect/hang/survey.h"

/* Sets is_unresponsive. */
void trial_read(struct surveyed_process *const *processes, size_t count);

#endif
