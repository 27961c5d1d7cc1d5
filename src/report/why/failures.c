#include "report/why/failures.h"

#include "base/hash.h"
#include "report/why/path_cause.h"

#include <ctype.h>
#include <errno.h>

enum { MAX_FAILURES = 2048, MAX_PLACES = 64, MAX_PLACES_SIZE = 4096 };

/* How far back a complaint can refer. */
enum { EARSHOT = 64 };

static void count_name(struct failures *failures, const char *name, int change)
{
    uint64_t key = hash_text(HASH_START, name);
    intptr_t count = (intptr_t)map_get(&failures->names, key) + change;

    if (count > 0)
        map_put(&failures->names, key, (void *)count);
    else
        map_remove(&failures->names, key);
}

bool failures_have_name(const struct failures *failures, const char *name)
{
    return map_get(&failures->names, hash_text(HASH_START, name));
}

static void forget(struct failures *failures, size_t index)
{
    struct failure *failure = failures->list.items[index];

    vector_remove(&failures->list, index);
    count_name(failures, failure->name, -1);
    vector_each(place, &failure->places)
        free(*place);
    vector_free(&failure->places);
    free(failure->subject);
    free(failure->cause);
    free(failure->stack);
    free(failure->name);
    free(failure);
}

static bool was_tried_at(const struct failure *failure, const char *place)
{
    vector_each(tried, &failure->places)
        if (strcmp(*tried, place) == 0)
            return true;
    return false;
}

static void add_place(struct failure *failure, const char *place)
{
    size_t size = 0;

    vector_each(tried, &failure->places)
        size += strlen(*tried);
    if (place && failure->places.count < MAX_PLACES && size < MAX_PLACES_SIZE)
        vector_push(&failure->places, xstrdup(place));
}

static bool is_same_place(const struct failure *failure, const struct deed *deed)
{
    return (!deed->place || was_tried_at(failure, deed->place)) &&
           (failure->intent & INTENT_PROBES) <= (deed->intent & INTENT_PROBES);
}

static bool is_empty_search(const struct failure *failure, const struct deed *deed UNUSED)
{
    return failure->is_absent && failure->is_search;
}

/* A file that could not be made is bound to be missing afterwards. */
static bool is_same_error(const struct failure *failure, const struct deed *deed)
{
    return failure->error == deed->error || (deed->error == ENOENT && failure->error != EEXIST &&
                                             (failure->intent & INTENT_CREATES));
}

/* Moves it to the end of the list. */
static struct failure *renew(struct failures *failures, const struct deed *deed,
                             bool (*matches)(const struct failure *, const struct deed *))
{
    for (size_t i = failures_have_name(failures, deed->name) ? failures->list.count : 0; i-- > 0;) {
        struct failure *failure = failures->list.items[i];
        if (failure->process != deed->process || !is_same_error(failure, deed) ||
            strcmp(failure->name, deed->name) != 0 || !matches(failure, deed))
            continue;
        vector_remove(&failures->list, i);
        vector_push(&failures->list, failure);
        failure->time = deed->time;
        return failure;
    }
    return NULL;
}

/* A search counts once, at the place where it begins. */
bool failures_repeat(struct failures *failures, const struct deed *deed)
{
    struct failure *failure = renew(failures, deed, is_same_place);

    if (failure && strcmp(failure->call, deed->call) == 0 &&
        (failure->places.count == 0 || strcmp(failure->places.items[0], deed->place) == 0))
        failure->count++;
    return failure;
}

struct failure *failures_widen_search(struct failures *failures, const struct deed *deed)
{
    struct failure *failure = renew(failures, deed, is_empty_search);

    if (failure && !was_tried_at(failure, deed->place))
        add_place(failure, deed->place);
    return failure;
}

static void forget_least(struct failures *failures)
{
    struct failure **list = failures->list.items;
    size_t least = 0;

    for (size_t i = 1; i < failures->list.count - EARSHOT; i++)
        if (list[i]->gravity < list[least]->gravity)
            least = i;
    failures->forgotten += list[least]->gravity == GRAVITY_REAL;
    forget(failures, least);
}

struct failure *failures_add(struct failures *failures, const struct deed *deed, const char *verb,
                             const char *subject, const char *cause)
{
    struct failure *failure = NEW(struct failure);

    if (failures->list.count == MAX_FAILURES)
        forget_least(failures);
    *failure = (struct failure){.error = deed->error,
                                .verb = verb,
                                .call = deed->call,
                                .subject = xstrdup(subject),
                                .cause = xstrdup(cause),
                                .gravity = GRAVITY_REAL,
                                .count = 1,
                                .time = deed->time,
                                .name = xstrdup(deed->name),
                                .intent = deed->intent,
                                .process = deed->process,
                                .pid = deed->process->pid};
    memcpy(failure->process_name, deed->process->name, sizeof failure->process_name);
    add_place(failure, deed->place);
    count_name(failures, failure->name, 1);
    vector_push(&failures->list, failure);
    return failure;
}

/* Being able to read a file does not make up for being unable to write it. */
static bool makes_up_for(const struct deed *success, const struct failure *failure)
{
    if (failure->is_absent || (success->intent & (INTENT_CREATES | INTENT_REMOVES)))
        return true;
    if (failure->intent & INTENT_KEEPS_LINK ? false : success->intent & INTENT_KEEPS_LINK)
        return false;
    if ((success->intent & INTENT_PROBES) && !(failure->intent & INTENT_PROBES))
        return false;
    return (failure->intent & ~success->intent & (INTENT_ACCESS | INTENT_OWNS | INTENT_REMOVES)) ==
           0;
}

/* To make a file of the same name elsewhere is not to find the one that was sought. */
static bool ends_search(const struct deed *success, const struct failure *failure)
{
    return failure->is_search && failure->process == success->process &&
           !(success->intent & INTENT_CREATES);
}

void failures_resolve(struct failures *failures, const struct deed *success)
{
    for (size_t i = failures_have_name(failures, success->name) ? failures->list.count : 0;
         i-- > 0;) {
        const struct failure *failure = failures->list.items[i];
        if (strcmp(failure->name, success->name) == 0 && makes_up_for(success, failure) &&
            (ends_search(success, failure) ||
             (success->place && was_tried_at(failure, success->place))))
            forget(failures, i);
    }
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-';
}

static bool mentions(const char *text, const char *name)
{
    size_t length = strlen(name);

    for (const char *at = text; length > 0 && (at = strstr(at, name)); at++)
        if ((at == text || !(is_in_name(at[-1]) || at[-1] == '.')) && !is_in_name(at[length]) &&
            at[length] != '/' && !(at[length] == '.' && is_in_name(at[length + 1])))
            return true;
    return false;
}

static bool gives_error(const char *text, int error)
{
    return strstr(text, strerror(error)) || (error == ENOENT && strstr(text, ": not found")) ||
           (error == ENOENT && strstr(text, "command not found"));
}

/* A message may come in pieces, and a shell looks a command up before it forks the child that
 * complains. One that gives an error and no name is about the latest failure. */
void failures_hear(struct failures *failures, const struct process *process, const char *text)
{
    struct failure *latest = NULL, *named = NULL;
    size_t count = failures->list.count;

    for (size_t i = count; i-- > count - MIN(count, EARSHOT);) {
        struct failure *failure = failures->list.items[i];
        if (!failure->process || (failure->process != process &&
                                  (process->has_execed || failure->pid != process->parent)))
            continue;
        latest = latest ?: failure;
        if (!mentions(text, failure->name))
            continue;
        if (!named || (!gives_error(text, named->error) && gives_error(text, failure->error)))
            named = failure;
        failure->gravity = MAX(failure->gravity, GRAVITY_SUSPECT);
    }
    if (named ? gives_error(text, named->error)
              : latest && latest->gravity == GRAVITY_SUSPECT && gives_error(text, latest->error))
        (named ?: latest)->gravity = GRAVITY_REAL;
    else if (!named && latest && gives_error(text, latest->error))
        latest->gravity = MAX(latest->gravity, GRAVITY_SUSPECT);
}

void failures_end_process(struct failures *failures, const struct process *process, bool keep)
{
    bool succeeded = process->has_exited && process->wait_status == 0;

    for (size_t i = failures->list.count; i-- > 0;) {
        struct failure *failure = failures->list.items[i];
        if (failure->process != process)
            continue;
        failure->process = NULL;
        failure->process_runs = !process->has_exited;
        failure->process_failed = process->has_exited && !succeeded;
        if (succeeded && failure->gravity < GRAVITY_REAL && !keep)
            forget(failures, i);
    }
}

void failures_free(struct failures *failures)
{
    while (failures->list.count > 0)
        forget(failures, failures->list.count - 1);
    vector_free(&failures->list);
    map_free(&failures->names);
}
