/* Chooses calls by the files that they are about. */
#ifndef DECODE_SUBJECTS_H
#define DECODE_SUBJECTS_H

#include "decode/decode.h"

/* Only calls of these classes take a path or a descriptor. */
enum { CLASSES_WITH_SUBJECTS = CLASS_FILE | CLASS_DESC | CLASS_NETWORK };

struct subjects {
    VECTOR(char *) paths;
    struct number_set fds;
};

static inline bool subjects_are_empty(const struct subjects *subjects)
{
    return subjects->paths.count == 0 && number_set_is_empty(&subjects->fds);
}

/* The pool that subjects_match needs. */
struct decode_pool subjects_pool(const struct subjects *subjects);

/* Whether a call that is beginning has, as an argument or in an array such as poll's, one of the
 * paths, one of the fds, or an fd that is open on one of the paths. */
bool subjects_match(const struct subjects *subjects, struct decode_pool *pool,
                    const struct call *call, struct source *source);

#endif
