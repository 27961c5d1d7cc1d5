/* The headers and bodies of netlink messages, and malformed lists of them. */
#include "netlink_message.h"

static struct message message;
static int route;

static void probe_types(int protocol, int first, int count, int step)
{
    int fd = open_netlink(protocol);

    for (int type = first; type < first + count * step; type += step) {
        add_header(&message, 0, type, 0xffff);
        add_header(&message, 3, type, 0x100);
        add_pattern(&message, 0x81, 3);
        send_cut(fd, &message, 0);
    }
}

static void probe_lists(void)
{
    for (int i = 0; i < 34; i++)
        add_header(&message, 0, NLMSG_NOOP, 0);
    send_cut(route, &message, 0);
    for (size_t i = 0; i < 48; i++) {
        add(&message, &(struct nlmsghdr){.nlmsg_len = i, .nlmsg_type = NLMSG_DONE}, NLMSG_HDRLEN);
        add_pattern(&message, 0x81, 10);
        send_cut(route, &message, 0);

        add_header(&message, 0, NLMSG_NOOP, 0);
        add_header(&message, 16, RTM_NEWADDR, 0);
        add_pattern(&message, 0, 8);
        add_attribute_header(&message, 0, IFA_LOCAL | NLA_F_NESTED | NLA_F_NET_BYTEORDER);
        add_attribute_header(&message, 0, IFA_LABEL);
        send_cut(route, &message, i);
    }
}

static void probe_calls(int fd)
{
    static struct iovec vector = {message.bytes, 100};
    static sa_family_t netlink = AF_NETLINK, other = AF_UNIX;
    static const struct msghdr headers[] = {
        {.msg_iov = &vector, .msg_iovlen = 1},
        {.msg_name = &netlink, .msg_namelen = 2, .msg_iov = &vector, .msg_iovlen = 1},
        {.msg_name = &other, .msg_namelen = 2, .msg_iov = &vector, .msg_iovlen = 1},
    };

    add_header(&message, 8, RTM_GETADDR, NLM_F_REQUEST | NLM_F_DUMP);
    add(&message, &(struct ifaddrmsg){AF_INET, 8, IFA_F_PERMANENT, RT_SCOPE_HOST, 1}, 8);
    for (size_t length = 0; length <= message.size; length += 4) {
        PROBE(length, SYS_recvfrom, fd, message.bytes, message.size);
        /* For i386, one strace misreads the header and the other does not know the socket. */
        for (size_t i = 0; i < COUNT(headers) && sizeof(long) == 8; i++)
            PROBE(length, SYS_recvmsg, fd, &headers[i]);
    }
    PROBE(message.size, SYS_recvfrom, fd, NULL, 0, MSG_PEEK | MSG_TRUNC);
    send_cut(fd, &message, message.size);
}

static void probe_errors(void)
{
    static const int errors[] = {0, -EPERM, -9999, 5};

    for (size_t i = 0; i < COUNT(errors); i++) {
        for (int type = 0; type < 28; type++) {
            add_header(&message, 28, NLMSG_ERROR, type % 4 * NLM_F_CAPPED);
            add(&message, &errors[i], sizeof(int));
            add_header(&message, i % 2 * 8, RTM_GETADDR, NLM_F_REQUEST);
            add_attribute_header(&message, 4, type % 7);
            add(&message, "why?", 4);
            send_cut(route, &message, type < 8 ? 0 : (size_t)type - 7);
        }
    }
}

static void probe_body(int fd, int type, int flags, unsigned char family, size_t longest)
{
    for (size_t size = 1; size <= longest; size += size < 4 ? 1 : 4) {
        for (size_t cut = 0; cut < 2; cut++) {
            add_header(&message, size, type, flags);
            add(&message, &family, 1);
            add_pattern(&message, 0x82, size - 1);
            send_cut(fd, &message, cut);
        }
    }
}

static void probe_bodies(void)
{
    enum { OLD_DIAG = 18, DIAG = 20, SMC = 43, BATCH = 16, NEW_TABLE = 0xa00, CONTROLLER = 16 };
    static const unsigned char families[] = {0,          AF_UNIX,   AF_INET, AF_INET6,
                                             AF_NETLINK, AF_PACKET, SMC};
    int diag = open_netlink(NETLINK_SOCK_DIAG), netfilter = open_netlink(NETLINK_NETFILTER);
    int generic = open_netlink(NETLINK_GENERIC);

    for (int type = RTM_BASE; type < 112; type += 2)
        probe_body(route, type, 0, AF_INET, 24);
    probe_body(route, RTM_GETNEIGH, 0, AF_BRIDGE, 24);
    for (size_t i = 0; i < COUNT(families); i++) {
        probe_body(diag, OLD_DIAG, NLM_F_REQUEST, families[i], 64);
        probe_body(diag, DIAG, NLM_F_REQUEST, families[i], 64);
        probe_body(diag, DIAG, 0, families[i], 76);
    }
    probe_body(netfilter, BATCH, 0, AF_INET, 12);
    probe_body(netfilter, NEW_TABLE, 0, AF_INET, 12);
    probe_body(generic, CONTROLLER, 0, 3, 12);
    probe_body(generic, 999, 0, 3, 12);
    for (int i = 0; i < 2; i++) {
        add_header(&message, 4, NEW_TABLE, 0);
        add(&message, i ? "\2\0\0\12" : "\2\0\12\0", 4);
        send_cut(netfilter, &message, 0);
    }
}

static void probe_device_events(void)
{
    int fd = open_netlink(NETLINK_KOBJECT_UEVENT);

    probe_calls(fd);
    for (size_t i = 0; i < 8; i++) {
        add(&message, "libudev", sizeof "libudev");
        add_pattern(&message, 0x81, 31 + i / 2);
        send_cut(fd, &message, i % 2);
    }
}

void probes(void)
{
    route = open_netlink(NETLINK_ROUTE);
    probe_types(NETLINK_ROUTE, 0, 128, 1);
    probe_types(NETLINK_SOCK_DIAG, 0, 24, 1);
    probe_types(NETLINK_XFRM, 15, 28, 1);
    probe_types(NETLINK_SELINUX, 15, 4, 1);
    probe_types(NETLINK_CRYPTO, 15, 7, 1);
    probe_types(NETLINK_GENERIC, 15, 8, 1);
    probe_types(NETLINK_AUDIT, 1000, 100, 7);
    probe_types(NETLINK_NETFILTER, 0xa00, 36, 1);
    for (int type = 0; type < 6; type++)
        probe_types(NETLINK_NETFILTER, 0x100 + type, 13, 0x100);
    probe_lists();
    probe_calls(route);
    probe_calls(open_netlink(NETLINK_USERSOCK));
    probe_errors();
    probe_bodies();
    probe_device_events();
}
