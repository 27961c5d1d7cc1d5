/* Every set of netlink attributes, with values of many sizes. */
#include "netlink_message.h"

#include <linux/genetlink.h>
#include <linux/if_bridge.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>

/* The fixed part of a message, which is zero after its first byte. */
struct body {
    int protocol, type, flags;
    unsigned char first_byte;
    size_t size;
};

static const struct body link = {NETLINK_ROUTE, RTM_NEWLINK, 0, AF_UNSPEC, 16};
static const struct body bridge = {NETLINK_ROUTE, RTM_NEWLINK, 0, AF_BRIDGE, 16};
static const struct body address = {NETLINK_ROUTE, RTM_NEWADDR, 0, AF_INET, 8};
static const struct body route = {NETLINK_ROUTE, RTM_NEWROUTE, 0, AF_INET, 12};
static const struct body neighbour = {NETLINK_ROUTE, RTM_NEWNEIGH, 0, AF_INET, 12};
static const struct body rule = {NETLINK_ROUTE, RTM_NEWRULE, 0, AF_INET, 12};
static const struct body traffic = {NETLINK_ROUTE, RTM_NEWQDISC, 0, AF_INET, 20};
static const struct body action = {NETLINK_ROUTE, RTM_NEWACTION, 0, AF_INET, 4};
static const struct body table = {NETLINK_ROUTE, RTM_NEWNEIGHTBL, 0, AF_INET, 4};
static const struct body label = {NETLINK_ROUTE, RTM_NEWADDRLABEL, 0, AF_INET6, 12};
static const struct body dcb = {NETLINK_ROUTE, RTM_GETDCB, 0, AF_INET, 4};
static const struct body settings = {NETLINK_ROUTE, RTM_NEWNETCONF, 0, AF_INET, 4};
static const struct body multicast = {NETLINK_ROUTE, RTM_NEWMDB, 0, AF_BRIDGE, 8};
static const struct body namespace = {NETLINK_ROUTE, RTM_NEWNSID, 0, AF_INET, 4};
static const struct body statistics = {NETLINK_ROUTE, RTM_NEWSTATS, 0, AF_INET, 12};
static const struct body report = {NETLINK_ROUTE, RTM_NEWCACHEREPORT, 0, RTNL_FAMILY_IPMR, 4};
static const struct body report6 = {NETLINK_ROUTE, RTM_NEWCACHEREPORT, 0, RTNL_FAMILY_IP6MR, 4};
static const struct body next_hop = {NETLINK_ROUTE, RTM_NEWNEXTHOP, 0, AF_INET, 8};
static const struct body unix_socket = {NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, 0, AF_UNIX, 16};
static const struct body inet_socket = {NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, 0, AF_INET, 72};
static const struct body inet_request = {NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST,
                                         AF_INET, 56};
static const struct body netlink_socket = {NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, 0, AF_NETLINK,
                                           28};
static const struct body packet_socket = {NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, 0, AF_PACKET, 16};
static const struct body smc_socket = {NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, 0, AF_SMC, 64};
static const struct body controller = {NETLINK_GENERIC, GENL_ID_CTRL, 0, CTRL_CMD_NEWFAMILY, 4};

/* The attributes that lie within those that `path` lists, up to a zero. */
struct set {
    const struct body *body;
    int count, path[4];
};

static const struct set sets[] = {
    {&link, 71, {0}},
    {&link, 7, {18}},
    {&link, 3, {22}},
    {&link, 15, {22, 1}},
    {&link, 10, {22, 1, 8}},
    {&link, 3, {22, 1, 12}},
    {&link, 3, {24}},
    {&link, 9, {24, 1}},
    {&link, 47, {26}},
    {&link, 3, {26, 2}},
    {&link, 11, {26, 10}},
    {&link, 4, {26, 45}},
    {&link, 10, {43}},
    {&link, 71, {52}},
    {&link, 4, {55}},
    {&bridge, 71, {0}},
    {&bridge, 47, {12}},
    {&bridge, 8, {26}},
    {&bridge, 5, {26, 3}},
    {&address, 13, {0}},
    {&route, 33, {0}},
    {&route, 19, {8}},
    {&neighbour, 19, {0}},
    {&neighbour, 4, {14}},
    {&rule, 32, {0}},
    {&traffic, 18, {0}},
    {&traffic, 10, {7}},
    {&traffic, 4, {8}},
    {&action, 7, {0}},
    {&action, 3, {1}},
    {&action, 12, {1, 1}},
    {&table, 11, {0}},
    {&table, 21, {6}},
    {&label, 4, {0}},
    {&dcb, 18, {0}},
    {&settings, 11, {0}},
    {&multicast, 4, {0}},
    {&multicast, 3, {1}},
    {&multicast, 3, {1, 1}},
    {&multicast, 3, {2}},
    {&namespace, 7, {0}},
    {&statistics, 7, {0}},
    {&statistics, 4, {2}},
    {&statistics, 6, {2, 1}},
    {&statistics, 3, {2, 2}},
    {&statistics, 11, {2, 2, 1}},
    {&statistics, 3, {4}},
    {&statistics, 47, {5}},
    {&statistics, 3, {5, 28}},
    {&report, 8, {0}},
    {&report6, 7, {0}},
    {&next_hop, 15, {0}},
    {&next_hop, 6, {12}},
    {&next_hop, 5, {13}},
    {&unix_socket, 9, {0}},
    {&inet_socket, 24, {0}},
    {&inet_socket, 5, {19}},
    {&inet_socket, 9, {19, 2}},
    {&inet_socket, 13, {19, 3}},
    {&inet_socket, 3, {20}},
    {&inet_socket, 5, {20, 1}},
    {&inet_request, 5, {0}},
    {&netlink_socket, 6, {0}},
    {&packet_socket, 9, {0}},
    {&smc_socket, 7, {0}},
    {&controller, 12, {0}},
    {&controller, 3, {6}},
    {&controller, 4, {6, 1}},
    {&controller, 3, {7}},
    {&controller, 4, {7, 1}},
    {&controller, 3, {8}},
    {&controller, 3, {8, 1}},
    {&controller, 14, {8, 1, 1}},
    {&controller, 3, {9}},
    {&controller, 4, {9, 1}},
};

static int sockets[NETLINK_GENERIC + 1];

static void send_within(const struct set *set, const struct message *attributes, size_t cut)
{
    static struct message message;
    const struct body *body = set->body;
    size_t depth = 0;

    while (set->path[depth])
        depth++;
    add_header(&message, body->size + RTA_LENGTH(0) * depth + attributes->size, body->type,
               body->flags);
    add(&message, (const unsigned char[sizeof(struct inet_diag_msg)]){body->first_byte},
        body->size);
    for (size_t i = 0; i < depth; i++)
        add_attribute_header(&message, RTA_LENGTH(0) * (depth - 1 - i) + attributes->size,
                             set->path[i]);
    add(&message, attributes->bytes, attributes->size);
    send_cut(sockets[body->protocol], &message, cut);
}

/* One attribute at many sizes, of which the last is not all readable. */
static void add_sizes(struct message *attributes, int type, unsigned pattern)
{
    static const size_t sizes[] = {1, 2, 4, 8, 12, 16, 28, 40, 56, 80, 92, 192, 300, 4};

    for (size_t i = 0; i < COUNT(sizes); i++) {
        add_padding(attributes);
        add_attribute_header(attributes, sizes[i], type);
        add_pattern(attributes, pattern, sizes[i]);
    }
}

static void probe_set(const struct set *set)
{
    for (int type = 0; type < set->count; type++) {
        struct message counting = {0}, ones = {0};
        add_sizes(&counting, type, 0x81);
        send_within(set, &counting, 1);
        add_sizes(&ones, type, 0);
        /* strace goes its own way with a hop that is shorter than its header. */
        if (set->body != &route || type != RTA_MULTIPATH)
            send_within(set, &ones, 0);
    }
}

static void probe_link_kind(int attribute, const char *kind, int data, int count)
{
    for (int type = 0; type < count; type++) {
        struct message info = {0}, values = {0};
        add_sizes(&values, type, type % 2 * 0x81);
        add_attribute_header(&info, strlen(kind) + 1, attribute);
        add(&info, kind, strlen(kind) + 1);
        add_padding(&info);
        add_attribute_header(&info, values.size, data);
        add(&info, values.bytes, values.size);
        send_within(&(struct set){&link, 0, {IFLA_LINKINFO}}, &info, 0);
    }
}

static void probe_family_commands(const char *family)
{
    for (uint32_t command = 0; command < 4; command++) {
        struct message attributes = {0};
        add_attribute_header(&attributes, strlen(family) + 1, CTRL_ATTR_FAMILY_NAME);
        add(&attributes, family, strlen(family) + 1);
        add_padding(&attributes);
        add_attribute_header(&attributes, 12, CTRL_ATTR_OPS);
        add_attribute_header(&attributes, 8, 1);
        add_attribute_header(&attributes, 4, CTRL_ATTR_OP_ID);
        add(&attributes, &command, sizeof command);
        send_within(&(struct set){.body = &controller}, &attributes, 0);
    }
}

static void probe_hops(void)
{
    struct message hops = {0};

    add(&hops, &(struct rtnexthop){16, 0xff, 1, 1}, sizeof(struct rtnexthop));
    add_attribute_header(&hops, 4, RTA_GATEWAY);
    add_pattern(&hops, 0x81, 4);
    add(&hops, &(struct rtnexthop){8, 0, 2, 0}, sizeof(struct rtnexthop));
    send_within(&(struct set){&route, 0, {RTA_MULTIPATH}}, &hops, 0);
}

static void probe_bytecode(void)
{
    for (unsigned char code = 0; code < 15; code++) {
        for (size_t size = 3; size < 30; size += 4) {
            struct message program = {0};
            add(&program, &(struct inet_diag_bc_op){code, 1, 2}, sizeof(struct inet_diag_bc_op));
            add(&program, &(unsigned char){code % 2 ? AF_INET : AF_INET6}, 1);
            add_pattern(&program, 0x81, size);
            send_within(&(struct set){&inet_request, 0, {INET_DIAG_REQ_BYTECODE}}, &program, 0);
        }
    }
}

void probes(void)
{
    sockets[NETLINK_ROUTE] = open_netlink(NETLINK_ROUTE);
    sockets[NETLINK_SOCK_DIAG] = open_netlink(NETLINK_SOCK_DIAG);
    sockets[NETLINK_GENERIC] = open_netlink(NETLINK_GENERIC);
    for (size_t i = 0; i < COUNT(sets); i++)
        probe_set(&sets[i]);
    probe_link_kind(IFLA_INFO_KIND, "bridge", IFLA_INFO_DATA, 52);
    probe_link_kind(IFLA_INFO_KIND, "tun", IFLA_INFO_DATA, 11);
    probe_link_kind(IFLA_INFO_KIND, "can", IFLA_INFO_XSTATS, 1);
    probe_link_kind(IFLA_INFO_KIND, "bridges", IFLA_INFO_DATA, 1);
    probe_link_kind(IFLA_INFO_SLAVE_KIND, "bridge", IFLA_INFO_SLAVE_DATA, 3);
    probe_family_commands("ethtool");
    probe_family_commands("TASKSTATS");
    probe_family_commands("unknown");
    probe_hops();
    probe_bytecode();
}
