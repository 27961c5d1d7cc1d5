/* Tells the failures that may be a program's trouble from those that healthy programs meet. */
#ifndef REPORT_WHY_GRAVITY_H
#define REPORT_WHY_GRAVITY_H

#include "report/why/failures.h"

/* Whether the error is no failure at all, whatever the call. */
bool is_flow_control(int error);

/* Before the path has been looked into. */
enum gravity path_gravity(const char *path, unsigned intent, int error);

/* These take absolute paths. Every program looks for the routine ones: locales, the terminal, the
 * loader's files. */
bool is_routine_path(const char *path);
bool is_system_path(const char *path);

/* Whether it belongs to the system, or is of the kind that programs may well not find. */
bool is_optional_path(const char *path);

#endif
