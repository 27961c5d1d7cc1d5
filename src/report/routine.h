/* What every healthy program meets, which reports leave out or put last. */
#ifndef REPORT_ROUTINE_H
#define REPORT_ROUTINE_H

#include "base/base.h"

/* Whether the error is no failure at all, whatever the call. */
bool is_flow_control(int error);

/* These take absolute paths. Every program looks for the routine ones: locales, the terminal, the
 * loader's files. */
bool is_routine_path(const char *path);
bool is_system_path(const char *path);

/* Whether it belongs to the system, or is of the kind that programs may well not find. */
bool is_optional_path(const char *path);

#endif
