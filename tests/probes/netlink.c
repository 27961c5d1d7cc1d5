/* Messages on netlink sockets. The sockets are real, but nothing is sent on them. */
#include "probe.h"

#include <linux/rtnetlink.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static int route_socket;
static unsigned char pattern[700], buffer[4096];
static size_t used;

/* strace learns the protocol only of a socket that is bound. */
static int open_netlink(int protocol)
{
    struct sockaddr_nl address = {.nl_family = AF_NETLINK};
    int fd = socket(AF_NETLINK, SOCK_RAW, protocol);

    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) != 0)
        abort();
    return fd;
}

static void add(const void *bytes, size_t size)
{
    memcpy(buffer + used, bytes, size);
    used += size;
}

static void add_header(size_t payload, int type, int flags)
{
    add(&(struct nlmsghdr){NLMSG_LENGTH(payload), type, flags, 1, 2}, NLMSG_HDRLEN);
}

static void add_attribute_header(size_t payload, int type)
{
    add(&(struct rtattr){RTA_LENGTH(payload), type}, RTA_LENGTH(0));
}

static void send_buffer(void)
{
    PROBE(used, SYS_sendto, route_socket, at_page_end(buffer, used), used);
    used = 0;
}

static void probe_headers(void)
{
    for (int type = 0; type < 128; type++) {
        add_header(0, type, 0xffff);
        add_header(0, type, 0x100);
        send_buffer();
    }
    for (int i = 0; i < 34; i++)
        add_header(0, NLMSG_NOOP, 0);
    send_buffer();
    for (size_t claimed = 0; claimed < 32; claimed++) {
        add(&(struct nlmsghdr){.nlmsg_len = claimed, .nlmsg_type = NLMSG_DONE}, NLMSG_HDRLEN);
        add(pattern, 10);
        send_buffer();
    }
}

static void probe_calls(int fd)
{
    static struct iovec vector = {buffer, 100};
    static const struct msghdr header = {.msg_iov = &vector, .msg_iovlen = 1};

    add_header(8, RTM_GETADDR, NLM_F_REQUEST | NLM_F_DUMP);
    add(&(struct ifaddrmsg){AF_INET, 8, IFA_F_PERMANENT, RT_SCOPE_HOST, 1}, 8);
    for (size_t length = 0; length <= used; length += 4) {
        PROBE(length, SYS_recvfrom, fd, buffer, used);
        /* For i386, one strace misreads the header and the other does not know the socket. */
        if (sizeof(long) == 8)
            PROBE(length, SYS_recvmsg, fd, &header);
    }
    PROBE(-EFAULT, SYS_sendto, fd, unreadable(), used);
    PROBE(used, SYS_recvfrom, fd, NULL, 0, MSG_PEEK | MSG_TRUNC);
    used = 0;
}

static void probe_errors(void)
{
    static const int errors[] = {0, -EPERM, -9999, 5};

    for (size_t i = 0; i < COUNT(errors); i++) {
        for (int type = 0; type < 8; type++) {
            add_header(28, NLMSG_ERROR, type % 4 * NLM_F_CAPPED);
            add(&errors[i], sizeof(int));
            add_header(i % 2 * 8, RTM_GETADDR, NLM_F_REQUEST);
            add_attribute_header(4, type);
            add("why?", 4);
            send_buffer();
        }
    }
}

/* A message whose one attribute lies within those that `path` lists, up to a zero. */
struct nesting {
    int message, family, body_size, attribute_count, path[3];
};

static void probe_attribute(const struct nesting *nesting, int family, int type, size_t size)
{
    unsigned char body[sizeof(struct ifinfomsg)] = {family};
    size_t depth = 0;

    while (nesting->path[depth])
        depth++;
    add_header(nesting->body_size + RTA_LENGTH(0) * depth + RTA_LENGTH(size), nesting->message, 0);
    add(body, nesting->body_size);
    for (size_t i = 0; i < depth; i++)
        add_attribute_header(RTA_LENGTH(0) * (depth - i) + size, nesting->path[i] | NLA_F_NESTED);
    add_attribute_header(size, type);
    add(pattern, size);
    send_buffer();
}

static int is_described(const struct nesting *nesting, int type)
{
    if (nesting->path[0])
        return 1;
    if (nesting->message == RTM_NEWLINK)
        return type != IFLA_VFINFO_LIST && type != IFLA_VF_PORTS && type != IFLA_PORT_SELF;
    if (nesting->message == RTM_NEWNEIGH)
        return type != NDA_FDB_EXT_ATTRS;
    return nesting->message != RTM_NEWROUTE || type != RTA_VIA;
}

static void probe_attributes(const struct nesting *nesting)
{
    static const size_t sizes[] = {1, 4, 8, 16, 32, 188, sizeof pattern};

    for (int type = 0; type < nesting->attribute_count; type++)
        for (size_t i = 0; i < COUNT(sizes) && is_described(nesting, type); i++)
            probe_attribute(nesting, i % 2 ? nesting->family : AF_INET6, type, sizes[i]);
    probe_attribute(nesting, AF_INET6, 1, 16);
    for (int size = 1; size <= nesting->body_size + 2; size++) {
        add_header(size, nesting->message, 0);
        add(pattern, size);
        send_buffer();
    }
}

static void probe_next_hops(void)
{
    add_header(sizeof(struct rtmsg) + RTA_LENGTH(24), RTM_NEWROUTE, NLM_F_CREATE);
    add(&(struct rtmsg){.rtm_family = AF_INET, .rtm_table = RT_TABLE_MAIN}, sizeof(struct rtmsg));
    add_attribute_header(24, RTA_MULTIPATH);
    add(&(struct rtnexthop){16, 0xff, 1, 1}, sizeof(struct rtnexthop));
    add_attribute_header(4, RTA_GATEWAY);
    add(pattern, 4);
    add(&(struct rtnexthop){8, 0, 2, 0}, sizeof(struct rtnexthop));
    send_buffer();
}

void probes(void)
{
    static const struct nesting nestings[] = {
        {RTM_NEWADDR, AF_INET, sizeof(struct ifaddrmsg), 13, {0}},
        {RTM_NEWLINK, AF_UNSPEC, sizeof(struct ifinfomsg), 71, {0}},
        {RTM_NEWLINK, AF_UNSPEC, sizeof(struct ifinfomsg), 7, {IFLA_LINKINFO}},
        {RTM_NEWLINK, AF_UNSPEC, sizeof(struct ifinfomsg), 10, {IFLA_XDP}},
        {RTM_NEWLINK, AF_UNSPEC, sizeof(struct ifinfomsg), 4, {IFLA_PROTO_DOWN_REASON}},
        {RTM_NEWLINK, AF_UNSPEC, sizeof(struct ifinfomsg), 3, {IFLA_AF_SPEC, AF_INET}},
        {RTM_NEWLINK, AF_UNSPEC, sizeof(struct ifinfomsg), 11, {IFLA_AF_SPEC, AF_INET6}},
        {RTM_NEWROUTE, AF_INET, sizeof(struct rtmsg), 33, {0}},
        {RTM_NEWROUTE, AF_INET, sizeof(struct rtmsg), 19, {RTA_METRICS}},
        {RTM_NEWNEIGH, AF_INET, sizeof(struct ndmsg), 19, {0}},
        {RTM_NEWRULE, AF_INET, sizeof(struct rtmsg), 32, {0}},
    };

    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (unsigned char)(i + 0x81);
    route_socket = open_netlink(NETLINK_ROUTE);
    probe_headers();
    probe_calls(route_socket);
    probe_calls(open_netlink(NETLINK_USERSOCK));
    probe_calls(open_netlink(NETLINK_KOBJECT_UEVENT));
    probe_errors();
    probe_next_hops();
    for (size_t i = 0; i < COUNT(nestings); i++)
        probe_attributes(&nestings[i]);
}
