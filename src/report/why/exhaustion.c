/* Limits that were reached. A later success does not resolve these: it only found room. */
#include "base/text.h"
#include "report/open_targets.h"
#include "report/why/inquiry.h"
#include "report/wording.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

static uint64_t limit_of(const struct model_call *call, int resource)
{
    struct resource_limit limit = {NO_LIMIT};

    source_typed_fact(call->thread->source, FACT_LIMIT, resource, &limit, sizeof limit);
    return limit.soft;
}

static void explain_descriptors(struct buffer *cause, const struct model_call *call)
{
    const struct map *table = &call->thread->descriptors->by_number;
    uint64_t limit = limit_of(call, RLIMIT_NOFILE);
    descriptor_list all = {0};

    if (starts_with(call->call->name, "inotify_init") && table->count < limit) {
        buffer_add(cause,
                   "the user has all the instances that fs.inotify.max_user_instances allows");
        return;
    }
    buffer_add(cause, "it has reached its limit of ");
    if (limit != NO_LIMIT)
        buffer_add_format(cause, "%" PRIu64 " ", limit);
    buffer_add(cause, "open files (ulimit -n)");
    map_each(const struct descriptor, descriptor, table)
        vector_push(&all, descriptor);

    struct open_targets targets = open_targets_of(&all);
    if (targets.count > 0 && targets.top[0].count > 2)
        buffer_add_format(cause, "; %zu are %s", targets.top[0].count, targets.top[0].name);
    open_targets_free(&targets);
    vector_free(&all);
}

/* Returns false if no limit is set, so that the request may have been meant to fail. */
static bool explain_memory(struct buffer *cause, const struct model_call *call)
{
    uint64_t space = limit_of(call, RLIMIT_AS), data = limit_of(call, RLIMIT_DATA);
    size_t size_at = strcmp(call->call->name, "mremap") == 0 ? 2 : 1;

    buffer_add_format(cause, "it asked for %s", phrase_bytes(call->call->registers[size_at]).text);
    if (space != NO_LIMIT && space <= data)
        buffer_add_format(cause, "; its address space is limited to %s (ulimit -v)",
                          phrase_bytes(space).text);
    else if (data != NO_LIMIT)
        buffer_add_format(cause, "; its data is limited to %s (ulimit -d)",
                          phrase_bytes(data).text);
    else
        buffer_add(cause, ", which vm.overcommit_memory or vm.max_map_count does not allow");
    return space != NO_LIMIT || data != NO_LIMIT;
}

static void explain_tasks(struct buffer *cause, const struct model_call *call)
{
    uint64_t limit = limit_of(call, RLIMIT_NPROC);
    struct identity identity = {0};

    source_typed_fact(call->thread->source, FACT_IDENTITY, 0, &identity, sizeof identity);
    buffer_add(cause, "no more processes or threads are allowed, by ");
    if (limit != NO_LIMIT && identity.real_uid != 0)
        buffer_add_format(cause, "the user's limit of %" PRIu64 " (ulimit -u) or ", limit);
    buffer_add(cause, "the cgroup's pids.max");
}

static bool is_named(const struct model_call *call, const char *part)
{
    return strstr(call->call->name, part);
}

/* NULL unless a limit was reached. */
static const char *verb_of(const struct model_call *call)
{
    int error = call->call->error;

    if (error == EMFILE || error == ENFILE)
        return is_named(call, "open") ? "open" : call->call->name;
    if (error == EAGAIN && (is_named(call, "fork") || is_named(call, "clone")))
        return "fork";
    if (error == ENOMEM && (is_named(call, "mmap") || is_named(call, "mremap")))
        return "mmap";
    return error == ENOSPC && is_named(call, "inotify") ? call->call->name : NULL;
}

bool inquire_of_limits(struct inquiry *inquiry, const struct model_call *call)
{
    const char *verb = verb_of(call);
    struct deed deed = deed_of(call, "a limit", NULL);
    auto_buffer struct buffer cause = {0};
    bool is_real = true;

    if (!verb || failures_repeat(&inquiry->failures, &deed))
        return verb;
    if (deed.error == EMFILE)
        explain_descriptors(&cause, call);
    else if (deed.error == ENFILE)
        buffer_add(&cause, "the machine has all the open files that fs.file-max allows");
    else if (deed.error == EAGAIN)
        explain_tasks(&cause, call);
    else if (deed.error == ENOMEM)
        is_real = explain_memory(&cause, call);
    else
        buffer_add(&cause, "the user has all the watches that fs.inotify.max_user_watches allows");

    auto_paths struct call_paths paths = call->decoded ? call_paths(call) : (struct call_paths){0};
    failures_add(&inquiry->failures, &deed, verb, paths.count > 0 ? paths.items[0].text : "",
                 buffer_text(&cause))
        ->gravity = is_real ? GRAVITY_REAL : GRAVITY_SUSPECT;
    return true;
}
