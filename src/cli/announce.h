/* strace's messages about threads that come and go, or change their ABI. */
#ifndef CLI_ANNOUNCE_H
#define CLI_ANNOUNCE_H

#include "cli/outputs.h"

/* Says whatever the event calls for, unless the user wants quiet. */
void announce_event(struct outputs *outputs, const struct event *event);

#endif
