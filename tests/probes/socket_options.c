/* setsockopt and getsockopt. */
#include "probe.h"

#include <linux/filter.h>
#include <linux/icmp.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>
#include <linux/tipc.h>
#include <netinet/in.h>
#include <sys/socket.h>

enum { ADD_KEY = 38, PORT_RANGE = 51, PROTOCOL = 52, REHASH = 74, PEER_PIDFD = 77 };

static unsigned char pattern[300];

static void probe_option(int level, int name, const void *value, int length)
{
    static int stored;

    stored = length;
    PROBE(0, SYS_setsockopt, 0, DIRTY(level), DIRTY(name), value, DIRTY(length));
    PROBE(0, SYS_getsockopt, 0, level, name, value, &stored);
}

static void probe_names(void)
{
    static const int levels[] = {SOL_SOCKET, IPPROTO_IP, IPPROTO_IPV6, IPPROTO_TCP, IPPROTO_UDP};

    for (int level = 0; level < 290; level++)
        probe_option(level, 3, NULL, 0);
    for (size_t i = 0; i < COUNT(levels); i++) {
        for (int name = 0; name < 105; name++) {
            probe_option(levels[i], name, pattern, 4);
            probe_option(levels[i], name, pattern, 6);
        }
    }
}

static void probe_lengths(void)
{
    static const int lengths[] = {-1, 0, 3, 4, 7, 8, 12, 16, 20, 136, 288};
    static const int options[][2] = {
        {SOL_SOCKET, SO_REUSEADDR},
        {SOL_SOCKET, SO_LINGER},
        {SOL_SOCKET, SO_PEERCRED},
        {SOL_SOCKET, SO_ERROR},
        {SOL_SOCKET, REHASH},
        {SOL_SOCKET, PEER_PIDFD},
        {IPPROTO_IP, IP_ADD_MEMBERSHIP},
        {IPPROTO_IP, MCAST_JOIN_GROUP},
        {IPPROTO_IPV6, IPV6_ADD_MEMBERSHIP},
        {IPPROTO_TCP, ADD_KEY},
        {SOL_RAW, ICMP_FILTER},
        {SOL_PACKET, PACKET_ADD_MEMBERSHIP},
        {SOL_PACKET, PACKET_RX_RING},
        {SOL_PACKET, PACKET_STATISTICS},
        {SOL_NETLINK, NETLINK_EXT_ACK},
        {SOL_NETLINK, NETLINK_LIST_MEMBERSHIPS},
        {SOL_TIPC, TIPC_IMPORTANCE},
        {SOL_TIPC, TIPC_GROUP_JOIN},
        {SOL_TIPC, TIPC_NODELAY},
    };

    for (size_t i = 0; i < COUNT(options); i++) {
        for (size_t j = 0; j < COUNT(lengths); j++)
            probe_option(options[i][0], options[i][1], pattern, lengths[j]);
        probe_option(options[i][0], options[i][1], unreadable(), 16);
    }
}

static void probe_values(void)
{
    static const int values[] = {0, 1, IPPROTO_TCP, ECONNREFUSED, 255, 0x10000, 0x10002, -2};

    for (size_t i = 0; i < COUNT(values); i++) {
        probe_option(SOL_SOCKET, SO_ERROR, &values[i], sizeof(int));
        probe_option(SOL_SOCKET, REHASH, &values[i], sizeof(int));
        probe_option(IPPROTO_IP, PORT_RANGE, &values[i], sizeof(int));
        probe_option(IPPROTO_IP, PROTOCOL, &values[i], sizeof(int));
        probe_option(SOL_RAW, ICMP_FILTER, &values[i], sizeof(int));
    }
}

static void probe_filters(void)
{
    static const struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_CPU),
        BPF_STMT(BPF_LD | BPF_B | BPF_ABS, SKF_AD_OFF + 99),
        BPF_STMT(BPF_LD | BPF_H | BPF_ABS, SKF_NET_OFF + 2),
        BPF_STMT(BPF_LD | BPF_H | BPF_ABS, SKF_LL_OFF),
        BPF_STMT(BPF_LD | BPF_H | BPF_IND, SKF_LL_OFF),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 17, 0, 1),
        BPF_STMT(BPF_STX | 0xfff8, 0),
        BPF_STMT(BPF_RET | 0x100, -1U),
    };
    static struct sock_fprog program;
    static int count;

    for (count = 0; count <= (int)COUNT(code) + 1; count++) {
        program = (struct sock_fprog){count, at_page_end(code, sizeof code)};
        PROBE(0, SYS_setsockopt, 0, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program);
        PROBE(0, SYS_getsockopt, 0, SOL_SOCKET, SO_GET_FILTER, program.filter, &count);
    }
}

static void probe_changed_lengths(int level, int name)
{
    static const int lengths[][2] = {{8, 4}, {2, 4}, {0, 8}, {4, 12}};
    static int length;

    for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
        length = lengths[i / 2][0];
        during_next_probe(&length, &lengths[i / 2][1], sizeof length);
        PROBE(i % 2 ? -ERANGE : 0, SYS_getsockopt, 0, level, name, pattern, &length);
    }
    PROBE(0, SYS_getsockopt, 0, level, name, pattern, NULL);
    PROBE(0, SYS_getsockopt, 0, level, name, pattern, unreadable());
}

void probes(void)
{
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (unsigned char)(i + 1);
    probe_names();
    probe_lengths();
    probe_values();
    probe_filters();
    probe_changed_lengths(SOL_SOCKET, SO_RCVBUF);
    probe_changed_lengths(SOL_SOCKET, SO_PEERCRED);
    probe_changed_lengths(SOL_SOCKET, SO_PEERSEC);
    probe_changed_lengths(SOL_NETLINK, NETLINK_LIST_MEMBERSHIPS);
}
