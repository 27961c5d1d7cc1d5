/* Sorts the threads of a survey into findings. */
#ifndef INSPECT_HANG_VERDICT_H
#define INSPECT_HANG_VERDICT_H

#include "inspect/hang/survey.h"

/* A thread that is left without one is idle, or at work. */
void verdict_reach(struct survey *survey);

#endif
