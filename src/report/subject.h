/* What a call worked on, found only once that is known to be of interest. */
#ifndef REPORT_SUBJECT_H
#define REPORT_SUBJECT_H

#include "model/model.h"

/* For a syscall that has just ended: its absolute path, or what its descriptor is open on. Not yet
 * escaped, and for the caller to free. NULL if it has neither. */
char *call_subject(struct decode_pool *pool, const struct model_call *call);

#endif
