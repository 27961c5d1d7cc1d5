#include "model/paths.h"

#include "base/text.h"

#include <fcntl.h>

struct call_paths call_paths(const struct model_call *call)
{
    struct call_paths paths = {0};
    bool is_link_text = starts_with(call->call->name, "symlink");
    int directory = AT_FDCWD;

    value_each(argument, call->decoded->arguments) {
        if (argument->role == ROLE_DIRFD)
            directory = (int)argument->number;
        if (argument->role != ROLE_PATH)
            continue;
        if (argument->kind == VALUE_BYTES && !is_link_text && paths.count < MAX_CALL_PATHS)
            paths.items[paths.count++] = (struct path_argument){
                xasprintf("%.*s", (int)argument->length, argument->text), directory};
        is_link_text = false;
        directory = AT_FDCWD;
    }
    return paths;
}

void call_paths_free(struct call_paths *paths)
{
    while (paths->count > 0)
        free(paths->items[--paths->count].text);
}

char *path_absolute(const struct model_thread *thread, struct path_argument path)
{
    struct source *source = thread->source;
    struct buffer out = {0};

    source->fact(source, PHASE_EXIT, FACT_FD_PATH,
                 fact_key(0, path.text[0] == '/' ? ROOT_DIRECTORY : path.directory), &out);
    if (out.length == 1)
        out.length = 0;
    for (const char *name = path.text; *(name += strspn(name, "/"));) {
        size_t length = strcspn(name, "/");
        if (length > 1 || *name != '.') {
            buffer_add_char(&out, '/');
            buffer_add_bytes(&out, name, length);
        }
        name += length;
    }
    if (out.length == 0)
        buffer_add_char(&out, '/');
    return buffer_text(&out);
}

/* The ABIs that one machine runs agree on these numbers. */
int call_open_flags(const struct model_call *call)
{
    const char *name = call->call->name;
    const struct value *arguments = call->decoded->arguments;

    if (strcmp(name, "creat") == 0)
        return O_WRONLY | O_CREAT | O_TRUNC;
    if (!starts_with(name, "open") || strstr(name, "tree"))
        return -1;

    const struct value *flags = value_child(value_child(arguments, "how") ?: arguments, "flags");
    return flags ? (int)(flags->number & INT32_MAX) : -1;
}
