/* What can be known about a thread besides its memory. A fact is text, unless it names a type. */
#ifndef EVENT_FACTS_H
#define EVENT_FACTS_H

#include "base/base.h"
#include "base/clock.h"

#include <sys/socket.h>

enum fact {
    /* The key is an fd, AT_FDCWD, ROOT_DIRECTORY, or a fact_key of one. */
    FACT_FD_PATH,          /* as /proc shows it, " (deleted)" included */
    FACT_FD_IS_UNLINKED,   /* known, and empty, when its file has no name left */
    FACT_FD_DETAILS,       /* struct fd_details */
    FACT_FD_SOCKET,        /* struct socket_details */
    FACT_FD_ADDRESSES,     /* the same without peer_inode, which is slow to find */
    FACT_NETLINK_PROTOCOL, /* int; unknown for anything but a netlink socket */
    FACT_FD_HANDSHAKE,     /* struct handshake; unknown for anything but a TCP socket */
    FACT_FD_FLAGS,         /* int: O_RDWR and the like */
    FACT_FD_HANDLE,        /* int: an O_PATH descriptor of ours, for the asker to close */

    /* Of the thread itself. */
    FACT_OPEN_FDS,     /* int[] */
    FACT_COMMAND_LINE, /* as /proc has it */
    FACT_EXECUTABLE,
    FACT_CPU_TIME,  /* nanoseconds: of its process and the children that it has reaped */
    FACT_LIMIT,     /* struct resource_limit. key: RLIMIT_NOFILE or the like */
    FACT_IDENTITY,  /* struct identity */
    FACT_MOUNTS,    /* as its mountinfo has them */
    FACT_PORT_USER, /* struct port_user. key: a port_key, in its network namespace */

    /* The key is an id in the thread's pid namespace. The fact is a pid_t, the same id in ours. */
    FACT_TASK_ID,
    FACT_GROUP_ID,
    FACT_SESSION_ID,

    /* Of a library call. */
    FACT_FLOAT_ARGUMENTS, /* uint64_t[MAX_FLOAT_ARGUMENTS]: the low bytes of each register */
    FACT_FLOAT_RESULT,    /* struct float_result */
    FACT_ERRNO,           /* int */

    FACT_COMM,           /* key: a task's id in our namespace, or 0 for the thread */
    FACT_NAMESPACE,      /* such as "uts:[4026531838]". key: a fact_key of a CLONE_NEW flag */
    FACT_BOOT_TIME,      /* nanoseconds since 1970 */
    FACT_INTERFACE_NAME, /* key: an interface index */
    FACT_GENERIC_FAMILY, /* its name. key: the number of a generic netlink family */
    FACT_CONTROL_LIMIT,  /* the most bytes of control messages that a socket takes */
};

/* Stands for a thread's root, as AT_FDCWD does for its working directory. */
enum { ROOT_DIRECTORY = INT32_MIN };

/* A key that asks about another task, by its id in our namespace; 0 is the thread itself. */
static inline int64_t fact_key(pid_t task, int number)
{
    return (int64_t)((uint64_t)task << 32 | (uint32_t)number);
}

/* protocol: IPPROTO_TCP or IPPROTO_UDP. */
static inline int port_key(int protocol, unsigned port)
{
    return (protocol & UINT8_MAX) << 16 | (uint16_t)port;
}

/* The result register, taken as each width. */
struct float_result {
    double wide;
    float narrow;
};

struct fd_details {
    enum { FD_CHARACTER_DEVICE, FD_BLOCK_DEVICE, FD_EVENTFD, FD_PIDFD, FD_SIGNALFD } kind;
    union {
        struct {
            unsigned major, minor;
            int terminal; /* of a pseudo-terminal's master: its number; otherwise -1 */
        } device;
        struct {
            uint64_t count;
            int id, is_semaphore; /* -1 where the kernel is too old to say */
        } event;
        pid_t pid; /* in our namespace */
        uint64_t signals;
    };
};

struct socket_address {
    struct sockaddr_storage storage;
    socklen_t length; /* 0 if unknown */
};

struct socket_details {
    char protocol_name[32]; /* the kernel's, such as "TCPv6" */
    int protocol, type;
    bool is_listening;
    uint64_t inode, peer_inode; /* only a connected Unix socket has the second */
    struct socket_address local, peer;
};

/* Of a socket that has begun to connect, and has not yet sent anything. */
struct handshake {
    enum { HANDSHAKE_PENDING, HANDSHAKE_DONE, HANDSHAKE_FAILED } state;
    nanoseconds round_trip; /* 0 unless the first attempt succeeded */
    nanoseconds ended;      /* to a tick of the kernel's clock */
};

/* A thread's time on a CPU so far, and its time waiting for one. */
struct scheduling {
    nanoseconds running, queued;
    uint64_t runs; /* how often it has been given one */
};

#define NO_LIMIT UINT64_MAX

struct resource_limit {
    uint64_t soft, hard;
};

/* In our user namespace. */
struct identity {
    uid_t real_uid, uid; /* the second is what files are checked against */
    gid_t real_gid, gid;
    uint64_t capabilities; /* effective */
    size_t group_count;
    gid_t groups[256];
};

/* A socket that has a local port; a listener, if there is one. */
struct port_user {
    struct socket_address address;
    bool listens, is_closed;
    pid_t pid; /* 0 if no process that we may look into has it */
    char name[16];
};

struct namespace_kind {
    const char *name; /* in /proc/PID/ns */
    const char *flag_name;
    int flag;
};

/* In the order shown. */
extern const struct namespace_kind namespace_kinds[8];

#endif
