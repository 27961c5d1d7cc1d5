/* Waits for child processes. */
#include "inspect/hang/explain.h"

#include "event/named_calls.h"
#include "proc/descriptors.h"
#include "proc/pids.h"
#include "proc/procfs.h"

#include <sys/wait.h>

enum { BY_PIDFD = 3 }; /* P_PIDFD */

/* Which children a call asks for: all of them, unless one of these is set. */
struct wanted {
    pid_t pid, group;
};

static struct wanted wanted_by(const struct inquiry *inquiry, idtype_t type, int id)
{
    struct fd_details handle;

    if (type == P_PID)
        return (struct wanted){.pid = pid_as_ours(inquiry->tid, ID_OF_TASK, id)};
    if (type == P_PGID)
        return (struct wanted){.group = id ? pid_as_ours(inquiry->tid, ID_OF_GROUP, id)
                                           : getpgid(inquiry->pid)};
    if ((int)type == BY_PIDFD && descriptor_details(inquiry->tid, id, &handle) &&
        handle.kind == FD_PIDFD)
        return (struct wanted){.pid = handle.pid};
    return (struct wanted){0};
}

static struct wanted find_wanted(const struct inquiry *inquiry)
{
    int first = (int)inquiry->call->registers[0];

    if (call_is_one_of(inquiry->call, "waitid"))
        return wanted_by(inquiry, (idtype_t)first, (int)inquiry->call->registers[1]);
    return wanted_by(inquiry,
                     first > 0     ? P_PID
                     : first == -1 ? P_ALL
                                   : P_PGID,
                     first > 0 ? first : (int)-(unsigned)first);
}

static bool is_wanted(const struct inquiry *inquiry, struct wanted wanted, pid_t child)
{
    if (inquiry->wait->kind == WAIT_VFORK)
        return proc_shares_memory(inquiry->tid, child);
    return (!wanted.pid || child == wanted.pid) &&
           (!wanted.group || getpgid(child) == wanted.group);
}

static void add_children(const struct inquiry *inquiry)
{
    struct wait *wait = inquiry->wait;
    struct wanted wanted = wait->kind == WAIT_CHILD ? find_wanted(inquiry) : (struct wanted){0};
    const pid_list *children = census_children(&inquiry->surroundings->census, inquiry->pid);

    vector_each(child, children)
        if (is_wanted(inquiry, wanted, *child))
            vector_push(&wait->parties, party_of_process(*child));

    /* The census leaves us out, and we are about to exit. */
    wait->is_open = wait->parties.count == 0 ||
                    (inquiry->pid == getppid() && is_wanted(inquiry, wanted, getpid()));
}

bool explain_child_wait(const struct inquiry *inquiry)
{
    if (call_is_one_of(inquiry->call, "wait4 waitpid waitid"))
        inquiry->wait->kind = WAIT_CHILD;
    else if (call_is_one_of(inquiry->call, "vfork clone clone3"))
        inquiry->wait->kind = WAIT_VFORK;
    else
        return false;
    if (inquiry->is_live)
        add_children(inquiry);

    /* Any other clone is merely slow. */
    if (inquiry->wait->kind == WAIT_VFORK && inquiry->wait->parties.count == 0)
        inquiry->wait->kind = WAIT_OTHER;
    return true;
}
