/* What it does to a sleeping thread's syscall when a stop wakes it. */
#ifndef INSPECT_WAKING_H
#define INSPECT_WAKING_H

#include "event/event.h"

enum waking {
    WAKING_UNNOTICED, /* the call goes on exactly as it was */
    WAKING_RESTARTS,  /* it begins again, and with it any timeout or request to a driver */
    WAKING_SHORTENS,  /* it may return having done a part */
};

/* Fails if the thread is not asleep, or has no ABI. */
bool waking_foresee(struct thread thread, const struct abi *abi, enum waking *waking) MUST_CHECK;

#endif
