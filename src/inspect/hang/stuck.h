/* Which threads can never go on.
 *
 * A cycle alone proves nothing, since a wait may have several ways to end: any writer can fill a
 * pipe, and any thread of a process can close a file. So every blocked thread is first taken to be
 * stuck, and then those are freed that something free could help, until no more can be. */
#ifndef INSPECT_HANG_STUCK_H
#define INSPECT_HANG_STUCK_H

#include "inspect/hang/survey.h"

/* Sets each thread's stuckness. */
void find_stuck_threads(const struct survey *survey, const thread_list *threads);

/* Whether it is known who could end its wait. */
bool waits_for_parties(const struct surveyed_thread *thread);

/* Those that could act for a party. The list is borrowed, and uses the room that it is given. */
thread_list party_threads(const struct survey *survey, const struct party *party,
                          struct surveyed_thread **room);

#endif
