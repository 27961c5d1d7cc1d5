#include "inspect/hang/stuck.h"

enum { AT_WORK_PERCENT = 20 };

thread_list party_threads(const struct survey *survey, const struct party *party,
                          struct surveyed_thread **room)
{
    const struct surveyed_process *process = survey_process(survey, party->pid);

    if (party->tid == 0)
        return process ? process->threads : (thread_list){0};
    *room = survey_thread(survey, party->tid);
    return (thread_list){room, *room != NULL, 1};
}

/* A lock's owner was read while the thread stood still, so that is true even if a signal, or a
 * timeout and a new attempt, woke it during the watch. A vfork is never interruptible. */
static bool is_blocked(const struct surveyed_thread *thread)
{
    const struct wait *wait = &thread->wait;

    if (thread->condition == CONDITION_ACTIVE)
        return wait_is_in_memory(wait->kind) && wait->parties.count > 0 &&
               thread->shot->has_registers;
    return thread->condition == CONDITION_BLOCKED ||
           (thread->condition == CONDITION_UNINTERRUPTIBLE && wait->kind == WAIT_VFORK);
}

bool waits_for_parties(const struct surveyed_thread *thread)
{
    return is_blocked(thread) && thread->wait.parties.count > 0 &&
           thread->wait.kind != WAIT_ACCEPT &&
           (thread->wait.kind != WAIT_POLL || !(thread->wait.is_open || thread->wait.has_timeout));
}

/* To wait for input is what an idle program does. To wait for a turn, or for room, is not. */
static bool is_held_up(const struct surveyed_thread *thread)
{
    return thread->wait.kind == WAIT_WRITE || thread->wait.kind == WAIT_FILE_LOCK;
}

static bool may_be_stuck(const struct surveyed_thread *thread, enum stuckness degree)
{
    const struct wait *wait = &thread->wait;
    bool timeout_is_failure =
        is_held_up(thread) || (wait_is_in_memory(wait->kind) && wait->parties.count > 0);

    return is_blocked(thread) && !wait->is_open &&
           (!wait->has_timeout || (degree == STUCK_LIKELY && timeout_is_failure));
}

static bool all_are_stuck(const thread_list *threads, enum stuckness degree)
{
    vector_each(thread, threads)
        if ((*thread)->stuckness < degree)
            return false;
    return threads->count > 0;
}

/* A process with a timer or a pool of workers always has a thread that is free, yet those seldom
 * drain its pipes or release its locks. So it is likely stuck if one thread is, and none is at
 * work. */
static bool is_likely_stuck(const struct surveyed_thread *waiter, const thread_list *threads)
{
    bool found = false;

    vector_each(each, threads) {
        const struct surveyed_thread *thread = *each;
        if (thread->process == waiter->process || thread->wait.kind == WAIT_NONE ||
            thread->cpu_percent >= AT_WORK_PERCENT)
            return false;
        found |= thread->stuckness != STUCK_NOT && waits_for_parties(thread) &&
                 (is_held_up(waiter) || is_held_up(thread));
    }
    return found;
}

static bool is_party_stuck(const struct survey *survey, const struct surveyed_thread *waiter,
                           const struct party *party, enum stuckness degree)
{
    struct surveyed_thread *room;
    thread_list threads = party_threads(survey, party, &room);

    return all_are_stuck(&threads, degree) ||
           (degree == STUCK_LIKELY && is_likely_stuck(waiter, &threads));
}

static bool stays_stuck(const struct survey *survey, const struct surveyed_thread *thread,
                        enum stuckness degree)
{
    const party_list *parties = &thread->wait.parties;

    if (parties->count == 0)
        return thread->wait.lost_owner || all_are_stuck(&thread->process->threads, degree);

    auto_free bool *is_group_free = xcalloc(parties->count, sizeof(bool));
    vector_each(party, parties)
        is_group_free[party->group] =
            is_group_free[party->group] || !is_party_stuck(survey, thread, party, degree);
    vector_each(party, parties)
        if (!is_group_free[party->group])
            return true;
    return false;
}

static void narrow(const struct survey *survey, const thread_list *threads, enum stuckness degree)
{
    vector_each(thread, threads)
        if ((*thread)->stuckness == degree - 1 && may_be_stuck(*thread, degree))
            (*thread)->stuckness = degree;
    for (bool freed = true; freed;) {
        freed = false;
        vector_each(thread, threads) {
            if ((*thread)->stuckness < degree || stays_stuck(survey, *thread, degree))
                continue;
            (*thread)->stuckness = degree - 1;
            freed = true;
        }
    }
}

void find_stuck_threads(const struct survey *survey, const thread_list *threads)
{
    narrow(survey, threads, STUCK_LIKELY);
    narrow(survey, threads, STUCK_SURELY);
}
