#include "report/why/gravity.h"

#include "report/routine.h"
#include "report/why/path_cause.h"

#include <errno.h>

/* Programs ask whether they may write, whether a file is a link, and whether they can give one
 * away; and they go without an optional file. That stat is refused is another matter: they then
 * take the file to be absent. */
static bool may_be_a_question(const char *path, unsigned intent, int error)
{
    if (intent & INTENT_PROBES)
        return (intent & (INTENT_WRITES | INTENT_RUNS)) || is_optional_path(path);
    return (error == ELOOP && (intent & INTENT_KEEPS_LINK)) || (intent & INTENT_OWNS) ||
           (is_optional_path(path) && (intent & INTENT_ACCESS) == INTENT_READS);
}

enum gravity path_gravity(const char *path, unsigned intent, int error)
{
    if (is_routine_path(path))
        return GRAVITY_NONE;
    switch (error) {
    case EINVAL: /* it is not a link */
    case ENODATA:
    case ENOTSUP:
    case ERANGE:
        return intent & INTENT_PROBES ? GRAVITY_NONE : GRAVITY_PROBE;
    case ENOENT:
    case ENOTDIR:
        if (intent & (INTENT_EXECUTES | INTENT_CREATES))
            return GRAVITY_REAL;
        return (intent & (INTENT_PROBES | INTENT_REMOVES)) || is_optional_path(path) ? GRAVITY_PROBE
                                                                                     : GRAVITY_REAL;
    case EEXIST: /* mkdir -p, or a name for a temporary file */
        return intent & INTENT_ACCESS ? GRAVITY_SUSPECT : GRAVITY_PROBE;
    case ENOEXEC: /* a shell then runs it as a script */
    case EXDEV:
        return GRAVITY_SUSPECT;
    case EISDIR:
    case ENOTEMPTY:
    case ENOSYS:
        return intent & (INTENT_PROBES | INTENT_REMOVES) ? GRAVITY_PROBE : GRAVITY_SUSPECT;
    default:
        return may_be_a_question(path, intent, error) ? GRAVITY_SUSPECT : GRAVITY_REAL;
    }
}
