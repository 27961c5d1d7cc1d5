/* Sets up --fast from what the outputs need. */
#ifndef CLI_FAST_H
#define CLI_FAST_H

#include "cli/outputs.h"
#include "fast/fast.h"

/* NULL without --fast, and where it is unavailable, which it then says. */
struct bypass *fast_open(struct outputs *outputs);

/* Under -d, says how many calls took each path. */
void fast_tell_counts(struct outputs *outputs, const struct bypass *bypass);

#endif
