/* The prototypes in a user's files, which are in the description language or in ltrace.conf's. */
#ifndef PROTOTYPE_USER_FILES_H
#define PROTOTYPE_USER_FILES_H

#include "prototype/ltrace/config.h"
#include "prototype/prototypes.h"

/* A zeroed one is empty and ready. */
struct user_files {
    VECTOR(struct schema *) schemas[MAX_ABIS]; /* the public names, and then each file */
    const struct schema *last_description[MAX_ABIS];
    struct ltrace_config ltrace;
};

/* After an error, the only thing left to do is to free them. */
struct error *user_files_add(struct user_files *files, struct source_file file) MUST_CHECK;
const struct call_desc *user_files_find(const struct user_files *files,
                                        const struct function_identity *function);
void user_files_free(struct user_files *files);

#endif
