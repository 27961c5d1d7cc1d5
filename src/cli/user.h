/* The user that -u names. */
#ifndef CLI_USER_H
#define CLI_USER_H

#include "engine/engine.h"

/* The name may be UID:GID. The caller frees user->groups. */
struct error *user_find(const char *name, struct credentials *user) MUST_CHECK;

#endif
