/* Finds the threads that a stop might catch in the middle of a transfer.
 *
 * /proc shows a thread's call only while it sleeps, and one that streams data is running or waiting
 * for a CPU for much of that time. So it is watched until it shows what it does. */
#ifndef INSPECT_STREAMING_H
#define INSPECT_STREAMING_H

#include "proc/files.h"

/* Takes up to a tenth of a second. The caller frees the list. */
pid_list find_streaming_threads(const pid_list *processes);

#endif
