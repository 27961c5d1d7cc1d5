/* Threads of our own that take no signals, so that those reach the thread that waits for them. */
#ifndef BASE_WORKER_H
#define BASE_WORKER_H

#include "base/base.h"

#include <pthread.h>

/* As pthread_create: returns 0 or an errno. */
int worker_start(pthread_t *thread, void *(*work)(void *), void *argument) MUST_CHECK;

#endif
