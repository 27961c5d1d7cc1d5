/* Where the output goes: a standard stream, a file, a file for each thread, or a command. */
#ifndef CLI_DESTINATION_H
#define CLI_DESTINATION_H

#include "cli/outputs.h"

/* Sets up outputs->logs, and how they are buffered. */
struct error *destination_open(struct outputs *outputs) MUST_CHECK;

/* Writes all that is buffered, and returns the first error that any stream had. */
struct error *destination_close(struct outputs *outputs) MUST_CHECK;

#endif
