/* Tells who the id of a task, group or session is, and which namespaces a task has entered. */
#include "decode/decoder.h"

enum { MAX_COMM_LENGTH = 15 };

static pid_t our_id(struct decoder *decoder, enum fact fact, pid_t id, enum phase phase)
{
    pid_t ours;

    return id > 0 && decode_typed_fact(decoder, phase, fact, id, &ours, sizeof ours) ? ours : 0;
}

pid_t decode_task_by_id(struct decoder *decoder, pid_t id, enum phase phase)
{
    return our_id(decoder, FACT_TASK_ID, id, phase);
}

/* /proc adds more to the names of kernel threads. */
static struct value *decode_comm(struct decoder *decoder, pid_t task, enum phase phase)
{
    struct value *comm = decode_fact(decoder, phase, FACT_COMM, task);

    if (comm)
        comm->length = MIN(comm->length, MAX_COMM_LENGTH);
    return comm;
}

static enum fact fact_for(enum role role)
{
    return role == ROLE_PGID ? FACT_GROUP_ID : role == ROLE_SID ? FACT_SESSION_ID : FACT_TASK_ID;
}

void decode_id_referent(struct decoder *decoder, struct value *id, enum phase phase)
{
    unsigned wanted = decoder->options->pids;
    enum fact fact = fact_for(id->role);
    pid_t theirs = (pid_t)id->number;

    /* kill and wait4 name a group by its negated id. */
    bool negated = fact == FACT_GROUP_ID && theirs < -1 && theirs != INT32_MIN;
    pid_t ours = wanted ? our_id(decoder, fact, negated ? -theirs : theirs, phase) : 0;
    if (ours == 0)
        return;

    struct value *referent = value_new(decoder->arena, VALUE_STRUCT);
    if ((wanted & SHOW_PID_COMM) && fact == FACT_TASK_ID)
        value_add(referent, "comm", decode_comm(decoder, ours, phase));
    if ((wanted & SHOW_PID_OURS) && ours != abs(theirs))
        value_add(referent, "id", value_integer(decoder->arena, (uint64_t)ours, 0));
    id->referent = referent->first ? referent : NULL;
}

static bool mentions(const struct value *value, const char *name)
{
    if (value->kind == VALUE_NAME)
        return strcmp(value->text, name) == 0;
    value_each(child, value)
        if (mentions(child, name))
            return true;
    return false;
}

struct value *decode_new_namespaces(struct decoder *decoder, const struct decoded_call *decoded)
{
    const struct call *call = decoder->call;
    bool creates = strcmp(call->name, "clone") == 0 || strcmp(call->name, "clone3") == 0;
    bool enters = strcmp(call->name, "unshare") == 0 || strcmp(call->name, "setns") == 0;
    pid_t child = creates ? decode_task_by_id(decoder, (pid_t)call->result, PHASE_EXIT) : 0;

    if (call->library || (!enters && child == 0))
        return NULL;

    auto_buffer struct buffer template = {0};
    struct value *list = value_notation(decoder->arena, NULL);
    for (size_t i = 0; i < COUNT_OF(namespace_kinds); i++) {
        const struct namespace_kind *kind = &namespace_kinds[i];
        const struct value *link =
            mentions(decoded->arguments, kind->flag_name)
                ? decode_fact(decoder, PHASE_EXIT, FACT_NAMESPACE, fact_key(child, kind->flag))
                : NULL;
        if (!link)
            continue;
        buffer_add(&template, list->first ? ", %" : "%");
        value_add(list, kind->name, value_name(decoder->arena, link->text));
    }
    list->text = arena_copy(decoder->arena, buffer_text(&template), template.length);
    return list->first ? list : NULL;
}
