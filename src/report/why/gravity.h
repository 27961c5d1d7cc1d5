/* Tells the failures that may be a program's trouble from those that healthy programs meet. */
#ifndef REPORT_WHY_GRAVITY_H
#define REPORT_WHY_GRAVITY_H

#include "report/why/failures.h"

/* Before the path has been looked into. */
enum gravity path_gravity(const char *path, unsigned intent, int error);

#endif
