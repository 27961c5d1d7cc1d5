/* Runs --profile and --counters. */
#ifndef CLI_PROFILE_H
#define CLI_PROFILE_H

#include "cli/options.h"

/* As session_run does. */
struct error *profile_run(const struct options *options) MUST_CHECK;

#endif
