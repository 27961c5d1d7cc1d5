#include "decode/subjects.h"

static bool is_listed_path(const struct subjects *subjects, const struct value *path)
{
    vector_each(listed, &subjects->paths)
        if (path->kind == VALUE_BYTES && strlen(*listed) == path->length &&
            memcmp(*listed, path->text, path->length) == 0)
            return true;
    return false;
}

static bool is_subject(const struct subjects *subjects, const struct value *value)
{
    if (value->role == ROLE_PATH)
        return is_listed_path(subjects, value);
    if (!value_is_fd(value) || (int)value->number < 0)
        return false;
    return number_set_has(&subjects->fds, (int)value->number) ||
           (value->referent && is_listed_path(subjects, value_child(value->referent, "path")));
}

static bool holds_subject(const struct subjects *subjects, const struct value *value, int depth)
{
    value_each(child, value)
        if (is_subject(subjects, child) || (depth > 1 && holds_subject(subjects, child, depth - 1)))
            return true;
    return false;
}

struct decode_pool subjects_pool(const struct subjects *subjects)
{
    return (struct decode_pool){
        .options = {.verbose = true, .fds = subjects->paths.count > 0 ? SHOW_FD_PATH : 0}};
}

bool subjects_match(const struct subjects *subjects, struct decode_pool *pool,
                    const struct call *call, struct source *source)
{
    struct decoded_call *decoded = decode_call_begin(pool, call, source);
    bool found = holds_subject(subjects, decoded->arguments, 1);
    value_each(argument, decoded->arguments)
        found = found || (argument->kind == VALUE_ARRAY && holds_subject(subjects, argument, 2));
    decode_call_release(pool, decoded);
    return found;
}
