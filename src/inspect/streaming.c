#include "inspect/streaming.h"

#include "inspect/waking.h"
#include "proc/activity.h"
#include "proc/procfs.h"

#define GLANCE_INTERVAL (MILLISECOND / 2)
#define SHORTEST_WATCH (4 * MILLISECOND)
#define LONGEST_WATCH (100 * MILLISECOND)

/* No more than it takes a program to start. */
enum { FEW_SLEEPS = 16 };

struct suspect {
    struct thread thread;
    const struct abi *abi;
    struct proc_activity first;
    bool is_cleared, streams;
};

static bool sleeps_in_transfer(struct suspect *suspect, bool *sleeps)
{
    struct proc_status status;
    enum waking waking;

    *sleeps = waking_foresee(suspect->thread, suspect->abi, &waking);
    return *sleeps && waking == WAKING_SHORTENS && proc_read_status(suspect->thread.tid, &status) &&
           status.state != 'T';
}

/* A transfer is all in the kernel, and one that could be cut short sleeps again and again. */
static void glance_at(struct suspect *suspect, bool is_last)
{
    struct proc_activity now;
    bool sleeps;

    suspect->streams = sleeps_in_transfer(suspect, &sleeps);
    if (suspect->streams || sleeps || !proc_read_activity(suspect->thread.tid, &now)) {
        suspect->is_cleared = true;
        return;
    }
    suspect->is_cleared |=
        now.sleeps <= FEW_SLEEPS ||
        now.user_time - suspect->first.user_time > now.system_time - suspect->first.system_time;

    /* One that has shown nothing, perhaps for lack of a CPU, is judged by its past. */
    if (is_last && !suspect->is_cleared)
        suspect->streams = now.user_time <= now.system_time;
}

typedef VECTOR(struct suspect) suspect_list;

static void add_suspects(suspect_list *suspects, pid_t pid)
{
    pid_list threads = proc_threads(pid);
    const struct abi *abi = NULL;

    vector_each(tid, &threads) {
        struct suspect suspect = {{.tid = *tid, .pid = pid}, abi = abi ?: proc_abi(*tid)};
        bool sleeps;

        suspect.streams = sleeps_in_transfer(&suspect, &sleeps);
        if (suspect.streams || (abi && !sleeps && proc_read_activity(*tid, &suspect.first) &&
                                suspect.first.state != 'Z'))
            vector_push(suspects, suspect);
    }
    vector_free(&threads);
}

static bool has_doubts(const suspect_list *suspects, nanoseconds watched)
{
    vector_each(suspect, suspects)
        if (!suspect->streams && (!suspect->is_cleared || watched < SHORTEST_WATCH))
            return true;
    return false;
}

pid_list find_streaming_threads(const pid_list *processes)
{
    suspect_list suspects = {0};
    pid_list streaming = {0};

    vector_each(pid, processes)
        add_suspects(&suspects, *pid);

    nanoseconds began = clock_now(), watched = 0;
    while (watched < LONGEST_WATCH && has_doubts(&suspects, watched)) {
        clock_sleep(GLANCE_INTERVAL);
        watched = clock_now() - began;
        vector_each(suspect, &suspects)
            if (!suspect->streams)
                glance_at(suspect, watched >= LONGEST_WATCH);
    }
    vector_each(suspect, &suspects)
        if (suspect->streams)
            vector_push(&streaming, suspect->thread.tid);
    vector_free(&suspects);
    return streaming;
}
