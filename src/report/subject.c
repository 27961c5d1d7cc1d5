#include "report/subject.h"

#include "base/text.h"
#include "model/paths.h"
#include "report/wording.h"
#include "report/wording_socket.h"

/* An exec that succeeds takes its arguments with it. */
static bool still_has_paths(const struct call *call)
{
    return call->desc && (call->desc->classes & CLASS_FILE) &&
           (call->error != 0 || !starts_with(call->name, "execve"));
}

static char *first_path(struct decode_pool *pool, struct model_call call)
{
    struct decoded_call *ours =
        call.decoded ? NULL : decode_call_begin(pool, call.call, call.thread->source);

    call.decoded = call.decoded ?: ours;

    auto_paths struct call_paths paths = call_paths(&call);
    if (ours)
        decode_call_release(pool, ours);
    return paths.count > 0 ? path_absolute(call.thread, paths.items[0]) : NULL;
}

char *call_subject(struct decode_pool *pool, const struct model_call *call)
{
    char *path = still_has_paths(call->call) ? first_path(pool, *call) : NULL;
    const struct open_file *file = call->files[0] ?: call->opened;
    struct buffer name = {0};

    if (path || !file)
        return path;
    open_file_format(&name, file);
    return buffer_text(&name);
}
