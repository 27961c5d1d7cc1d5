/* Tells a thread that is blocked from one that merely happens to be in a call, by watching it for a
 * while through /proc. All threads are watched at once, so those that are blocked were so together.
 */
#ifndef INSPECT_HANG_WATCH_H
#define INSPECT_HANG_WATCH_H

#include "inspect/hang/survey.h"

struct watch {
    struct map threads; /* by tid */
};

/* Takes WATCH_TIME. */
struct watch watch_processes(const struct survey *survey);
void watch_free(struct watch *watch);

/* Gives a thread its condition, from a snapshot that was taken just after the watch. */
void watch_judge(const struct watch *watch, struct surveyed_thread *thread);

#endif
