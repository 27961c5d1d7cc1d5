/* What a thread waits for, and who could end the wait. */
#ifndef INSPECT_HANG_WAIT_H
#define INSPECT_HANG_WAIT_H

#include "base/vector.h"
#include "proc/census.h"

/* A thread or process that could end a wait. */
struct party {
    pid_t pid;
    pid_t tid; /* 0 for any thread of the process */
    int fd;    /* by which it holds the thing; else -1 */

    /* Any party of a group can do the group's part, and the wait needs every group. */
    size_t group;

    /* Of a file lock that another process took: that one, or -1 if its id is forgotten. Else 0. */
    pid_t taker;
    bool taker_has_exited;
    char name[16];
};

typedef VECTOR(struct party) party_list;

enum channel_kind { CHANNEL_OTHER, CHANNEL_FILE, CHANNEL_PIPE, CHANNEL_UNIX, CHANNEL_TCP };

enum { UNKNOWN_AMOUNT = -1 };

/* A descriptor that is waited on. */
struct channel {
    int fd;
    bool for_reading, for_writing;
    enum channel_kind kind;
    char *name;         /* its path or its protocol; NULL in a core */
    char *local, *peer; /* a socket's addresses, or NULL */
    const char *state;  /* of TCP */
    bool is_listening, is_unaccepted, is_full;
    int64_t unread, unsent, unread_by_peer; /* bytes; a listener's unread are connections */
    party_list holders;                     /* of the other end */
    bool is_open; /* something other than the holders' threads could make it ready */
};

enum wait_kind {
    WAIT_NONE,
    WAIT_OTHER, /* in a call that has no more to be said of it */

    WAIT_MUTEX,
    WAIT_RWLOCK,
    WAIT_STDIO_LOCK,
    WAIT_JOIN,
    WAIT_CONDITION,
    WAIT_SEMAPHORE,
    WAIT_BARRIER,
    WAIT_ONCE,
    WAIT_FUTEX,

    WAIT_CHILD,
    WAIT_VFORK,
    WAIT_FILE_LOCK,
    WAIT_READ,
    WAIT_WRITE,
    WAIT_ACCEPT,
    WAIT_CONNECT,
    WAIT_POLL,
    WAIT_FIFO_OPEN,
    WAIT_SLEEP,
    WAIT_SIGNAL,
};

static inline bool wait_is_in_memory(enum wait_kind kind)
{
    return kind >= WAIT_MUTEX && kind <= WAIT_FUTEX;
}

enum lock_family { FAMILY_FLOCK, FAMILY_FCNTL, FAMILY_OFD };

enum lock_mode { LOCK_MODE_UNKNOWN, LOCK_MODE_SHARED, LOCK_MODE_EXCLUSIVE };

struct wait {
    enum wait_kind kind;
    bool has_timeout;

    /* Whether it could end by something that is not among its parties. One in memory that is not
     * open, and has no parties, can be ended by any thread of its process. */
    bool is_open;
    party_list parties;

    char *name; /* the symbol of an object in memory, or a locked file's path; NULL if none */
    enum lock_mode mode;

    /* In memory. */
    remote_addr address;   /* 0 if unknown */
    bool is_inside_object; /* the address is of its futex, since its layout is not known */
    unsigned readers;      /* that hold an rwlock */
    pid_t lost_owner;      /* as a lock records it, if there is no such thread */

    /* Of a file lock. */
    enum lock_family family;
    int64_t first_byte, last_byte; /* INT64_MAX for the end of the file */

    VECTOR(struct channel) channels;
    size_t more_channels; /* that were not looked at */
};

struct party party_of_process(pid_t pid);
struct party party_of_holder(const struct holder *holder);

void wait_free(struct wait *wait);

#endif
