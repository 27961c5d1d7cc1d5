/* Sending and receiving, with message headers and control messages. */
#include "probe.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

static struct sockaddr_in peer = {AF_INET, 0x3500, {0x0100007f}, {0}};
static struct iovec buffers[] = {{"first", 5}, {NULL, 0}, {"second", 6}};
static const struct msghdr plain = {&peer, sizeof peer, buffers, COUNT(buffers), NULL, 0, MSG_EOR};
static const long results[] = {-EAGAIN, 0, 1, 2};

static void probe_buffers(void)
{
    static int length = sizeof peer;

    for (int bit = 0; bit < 32; bit++)
        PROBE(4, SYS_sendto, 0, "data", 4, DIRTY(1U << bit), &peer, sizeof peer);
    PROBE(-EFAULT, SYS_sendto, 0, unreadable(), 4, 0, NULL, 0);
    PROBE(100, SYS_recvfrom, 0, "data", 4, MSG_TRUNC, NULL, NULL);
    for (size_t i = 0; i < COUNT(results); i++)
        PROBE(results[i], SYS_recvfrom, 0, "data", 4, 0, &peer, &length);
}

static void probe_headers(long call)
{
    static struct msghdr header;

    for (size_t i = 0; i < COUNT(results); i++) {
        PROBE(results[i], call, 0, at_page_end(&plain, sizeof plain), MSG_PEEK);
        PROBE(results[i], call, 0, at_page_end(&plain, sizeof plain - 8), 0);
        PROBE(results[i], call, 0, NULL, 0);
    }
    for (socklen_t room = 0; room <= 20; room += 4) {
        header = plain;
        header.msg_namelen = room;
        during_next_probe(&header, &plain, sizeof plain);
        PROBE(8, call, 0, &header, 0);
    }
    header = (struct msghdr){unreadable(), -1U, unreadable(), 1, unreadable(), 64, 0};
    PROBE(0, call, 0, &header, 0);
}

static void probe_vectors(void)
{
    static const struct timespec before = {1, 2}, after = {0, 3};
    static struct mmsghdr vector[40];
    static struct timespec timeout;

    for (unsigned i = 0; i < COUNT(vector); i++)
        vector[i] = (struct mmsghdr){plain, i};
    for (size_t i = 0; i < COUNT(results); i++) {
        PROBE(results[i], SYS_sendmmsg, 0, vector, DIRTY(2), MSG_NOSIGNAL);
        PROBE(results[i], SYS_sendmmsg, 0, at_page_end(vector, sizeof *vector), 2, 0);
        PROBE(results[i], SYS_recvmmsg, 0, at_page_end(vector, sizeof *vector), 2, 0, NULL);
        PROBE(results[i], SYS_recvmmsg, 0, NULL, 2, 0, unreadable());
        timeout = before;
        vector[0].msg_hdr.msg_namelen = 128;
        during_next_probe(&timeout, &after, sizeof after);
        during_next_probe(vector, &plain, sizeof plain);
        PROBE(results[i], SYS_recvmmsg, 0, vector, 2, MSG_WAITFORONE, &timeout);
    }
    PROBE(COUNT(vector), SYS_sendmmsg, 0, vector, COUNT(vector), 0);
    PROBE(COUNT(vector), SYS_recvmmsg, 0, vector, COUNT(vector), 0, NULL);
#ifdef SYS_recvmmsg_time64
    PROBE(1, SYS_recvmmsg_time64, 0, vector, 1, 0, ((const int64_t[]){1LL << 32, 2}));
#endif
}

static void probe_control(size_t length, int level, int type, size_t room)
{
    static unsigned char control[256];
    struct msghdr header = {.msg_control = control, .msg_controllen = room};

    for (size_t i = 0; i < sizeof control; i++)
        control[i] = i % 4 == 0 ? (unsigned char)(i + 100) : 0;
    memcpy(control, &(struct cmsghdr){length, level, type}, sizeof(struct cmsghdr));
    PROBE(0, SYS_sendmsg, 0, at_page_end(&header, sizeof header), 0);
}

#ifdef __i386__
/* Only the older strace reads these headers rightly, and it knows fewer kinds of data. */
static void probe_controls(void)
{
    static const int types[] = {SCM_RIGHTS,          SCM_CREDENTIALS,  SO_TIMESTAMP_OLD,
                                SO_TIMESTAMPING_OLD, SO_TIMESTAMP_NEW, SO_TIMESTAMPNS_NEW};

    for (size_t i = 0; i < COUNT(types); i++)
        probe_control(CMSG_LEN(48), SOL_SOCKET, types[i], CMSG_LEN(48) + 4);
    probe_control(CMSG_LEN(12), IPPROTO_IP, IP_PKTINFO, CMSG_LEN(12));
    probe_control(CMSG_LEN(1), IPPROTO_IP, IP_TOS, CMSG_SPACE(1));
}
#else
static void probe_controls(void)
{
    static const size_t sizes[] = {0, 3, 4, 12, 16, 32, 48, 160};

    for (int type = 0; type < 86; type++) {
        for (size_t i = 0; i < COUNT(sizes); i++) {
            size_t length = CMSG_LEN(sizes[i]);
            probe_control(length, SOL_SOCKET, type, length);
            probe_control(length, IPPROTO_IP, type, length);
        }
        probe_control(CMSG_LEN(20), IPPROTO_IPV6, type, CMSG_SPACE(20));
    }
    for (size_t room = 1; room < 50; room++) {
        probe_control(CMSG_LEN(4), SOL_SOCKET, SCM_RIGHTS, room);
        probe_control(room - 1, 999, 1, 40);
    }
}
#endif

/* More than the kernel takes, unless its limit has been raised. */
static void probe_huge_control(void)
{
    static union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int) << 16)];
    } control = {.header = {sizeof control, IPPROTO_IP, IP_PKTINFO}};
    static const struct msghdr header = {.msg_control = &control, .msg_controllen = sizeof control};

    *CMSG_DATA(&control.header) = 1;
    PROBE(-ENOBUFS, SYS_sendmsg, 0, &header, 0);
}

void probes(void)
{
    probe_buffers();
    probe_headers(SYS_sendmsg);
    probe_headers(SYS_recvmsg);
    probe_vectors();
    probe_controls();
    probe_huge_control();
}
