/* Breaks the engine's wait, by SIGALRM. The timer repeats until the engine has noticed, since a
 * signal that comes just before the wait begins would not end it. */
#ifndef ENGINE_WAKEUP_H
#define ENGINE_WAKEUP_H

#include "base/base.h"
#include "base/clock.h"

/* Every other thread must block SIGALRM. */
void wakeup_init(void);

/* Safe in a signal handler. */
void wakeup_now(void);

/* Replaces any earlier deadline. */
void wakeup_at(nanoseconds deadline);

bool wakeup_is_due(void);

/* Stops the timer. */
void wakeup_acknowledge(void);

#endif
