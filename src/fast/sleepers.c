/* Spares the reader the rings of idle threads, of which a process may have thousands.
 *
 * A lane that has been quiet is given a bell, a byte in the control block that the agent sets after
 * each record. From then on the bells are read, many to a cache line, in place of the lanes. */
#include "fast/state.h"

/* The agent has no fence between publishing a record and looking for its bell. So a lane is still
 * read for this long after it got one, by when any record that rang none is visible. */
#define QUIET_TIME MILLISECOND

/* Lanes are numbered from 1. */
static size_t number_at(off_t offset)
{
    return ((size_t)offset - sizeof(struct control)) / sizeof(struct lane) + 1;
}

static void set_bell(struct runner *runner, size_t bell)
{
    runner->has_bell = bell != 0;
    __atomic_store_n(&runner->place.lane->bell, (uint32_t)bell, __ATOMIC_SEQ_CST);
}

static void stir(struct runner *runner)
{
    if (runner->has_bell)
        set_bell(runner, 0);
    runner->quiet_since = 0;
}

bool sleepers_admit(struct runner *runner, bool is_quiet, nanoseconds now)
{
    struct host *host = runner->host;
    size_t number = number_at(runner->place.offset);

    if (!is_quiet || !runner->is_bound || host->bound < MANY_WRITERS || number >= BELLS) {
        stir(runner);
        return false;
    }
    runner->quiet_since = runner->quiet_since ?: now;
    if (now - runner->quiet_since < QUIET_TIME)
        return false;
    if (!runner->has_bell) {
        set_bell(runner, number);
        runner->quiet_since = clock_now();
        return false;
    }
    if (host->sleepers.count == 0)
        vector_push(&host->fast->dormant, host);
    map_put(&host->sleepers, number, runner);
    return true;
}

void sleepers_wake(struct runner *runner)
{
    struct host *host = runner->host;
    struct fast *fast = runner->fast;
    bool may_sleep = runner->has_bell;
    size_t index = 0;

    stir(runner);
    if (!may_sleep || !map_get(&host->sleepers, number_at(runner->place.offset)))
        return;
    map_remove(&host->sleepers, number_at(runner->place.offset));
    vector_push(&fast->writers, runner);
    if (host->sleepers.count > 0)
        return;
    while (fast->dormant.items[index] != host)
        index++;
    vector_remove(&fast->dormant, index);
}

static void answer_bells(struct host *host)
{
    union bells *bells = &host->control->bells;
    size_t count = MIN(number_at((off_t)host->shared_size), BELLS), width = sizeof *bells->words;

    for (size_t first = 0; first < count; first += width) {
        if (__atomic_load_n(&bells->words[first / width], __ATOMIC_ACQUIRE) == 0)
            continue;
        for (size_t number = first; number < first + width; number++) {
            struct runner *sleeper = map_get(&host->sleepers, number);
            if (__atomic_exchange_n(&bells->bytes[number], 0, __ATOMIC_SEQ_CST) && sleeper)
                sleepers_wake(sleeper);
        }
    }
}

void sleepers_answer_bells(struct fast *fast)
{
    for (size_t i = fast->dormant.count; i-- > 0;)
        answer_bells(fast->dormant.items[i]);
}
