/* Works out what a thread waits for. Each kind of wait has a file. */
#ifndef INSPECT_HANG_EXPLAIN_H
#define INSPECT_HANG_EXPLAIN_H

#include "inspect/hang/survey.h"
#include "proc/census.h"
#include "proc/tcp_table.h"

/* What is looked up once for all threads. A zeroed one is ready, and so is one that has been freed.
 */
struct surroundings {
    struct census census;
    struct tcp_tables tcp;
};

void surroundings_free(struct surroundings *surroundings);

/* Fills in the call and the wait of each thread. Any stacks that they have are used as hints. With
 * a pool, it also decodes the calls and names the objects in memory. */
void explain_process(const struct survey *survey, struct surroundings *surroundings,
                     struct surveyed_process *process, struct decode_pool *pool);

struct inquiry {
    const struct survey *survey;
    struct surroundings *surroundings;
    const struct surveyed_thread *thread;
    struct snapshot *snapshot;
    const struct call *call;
    struct wait *wait; /* to fill in. It starts as WAIT_OTHER, and open. */
    pid_t pid, tid;
    bool is_live;
};

/* Each returns false if the call is not of its kind. */
bool explain_futex(const struct inquiry *inquiry);
bool explain_child_wait(const struct inquiry *inquiry);
bool explain_file_lock(const struct inquiry *inquiry);
bool explain_transfer(const struct inquiry *inquiry);
bool explain_poll(const struct inquiry *inquiry);

/* Adds a descriptor to the wait, and its holders to the parties. Returns whether it is open. */
bool explain_channel(const struct inquiry *inquiry, int fd, bool for_reading, bool for_writing);

#endif
