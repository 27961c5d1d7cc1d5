/* The paths among a call's arguments. */
#ifndef MODEL_PATHS_H
#define MODEL_PATHS_H

#include "model/model.h"

enum { MAX_CALL_PATHS = 2 };

struct path_argument {
    char *text;    /* as the program wrote it */
    int directory; /* the fd that a relative one starts from, or AT_FDCWD */
};

struct call_paths {
    struct path_argument items[MAX_CALL_PATHS];
    size_t count;
};

/* Of a call that is decoded. One that could not be read is left out, and so is the text that
 * symlink stores. */
struct call_paths call_paths(const struct model_call *call);
void call_paths_free(struct call_paths *paths);

#define auto_paths __attribute__((cleanup(call_paths_free)))

/* From our root, with no "." or doubled slash in it; for the caller to free. Links are not
 * followed, so ".." stays. */
char *path_absolute(const struct model_thread *thread, struct path_argument path);

/* The flags of a decoded call that opens a file by its path or handle; -1 for any other. */
int call_open_flags(const struct model_call *call);

#endif
