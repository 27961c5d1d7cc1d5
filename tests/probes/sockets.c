/* Making, naming and connecting sockets, and their addresses. */
#include "probe.h"

#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>
#include <sys/socket.h>
#include <sys/un.h>

static const struct sockaddr_in inet = {AF_INET, 0x5000, {0x0100007f}, {0}};

static void probe_creation(void)
{
    static const int pair[] = {0, 99};

    for (int domain = 0; domain < 48; domain++)
        for (int protocol = 0; protocol < 8; protocol++)
            PROBE(0, SYS_socket, domain, SOCK_STREAM, protocol);
    for (int protocol = 8; protocol < 264; protocol++)
        PROBE(-EPERM, SYS_socket, AF_INET6, SOCK_RAW, DIRTY(protocol));
    for (int type = 0; type < 32; type++) {
        PROBE(-EINVAL, SYS_socket, AF_UNIX, type, -1L);
        PROBE(-EINVAL, SYS_socket, AF_NETLINK, DIRTY(1U << type | SOCK_RAW), type);
        PROBE(-EINVAL, SYS_socket, AF_PACKET, type | SOCK_CLOEXEC, htons(ETH_P_IP + type));
        PROBE(-EINVAL, SYS_accept4, 0, NULL, NULL, 1U << type);
    }
    PROBE(0, SYS_socket, DIRTY(AF_INET), SOCK_STREAM, IPPROTO_TCP);
    PROBE(0, SYS_socketpair, AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, pair);
    PROBE(0, SYS_socketpair, AF_INET, SOCK_STREAM, IPPROTO_TCP, unreadable());
    PROBE(-EMFILE, SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, pair);
    PROBE(0, SYS_listen, 0, DIRTY(-1));
    for (int how = 0; how < 4; how++)
        PROBE(0, SYS_shutdown, 0, DIRTY(how));
}

static void probe_address(const void *address, size_t length)
{
    PROBE(0, SYS_bind, 0, at_page_end(address, length), DIRTY(length));
}

static void probe_address_lengths(void)
{
    static const sa_family_t families[] = {AF_UNSPEC, AF_UNIX,   AF_INET,    AF_INET6, AF_NETLINK,
                                           AF_AX25,   AF_IPX,    AF_NFC,     AF_RXRPC, AF_BLUETOOTH,
                                           AF_TIPC,   AF_PACKET, AF_X25,     AF_ALG,   AF_VSOCK,
                                           AF_XDP,    45,        AF_QIPCRTR, 999};
    struct {
        sa_family_t family;
        unsigned char data[200];
    } patterned, zeroed = {0};

    for (size_t i = 0; i < sizeof patterned.data; i++)
        patterned.data[i] = (unsigned char)(i + 1);
    for (size_t i = 0; i < COUNT(families); i++) {
        patterned.family = zeroed.family = families[i];
        for (size_t length = 0; length < 30; length++)
            probe_address(&patterned, length);
        probe_address(&patterned, sizeof patterned);
        probe_address(&zeroed, sizeof(struct sockaddr_in6));
    }
    PROBE(-EFAULT, SYS_connect, 0, NULL, sizeof inet);
    PROBE(-EFAULT, SYS_connect, 0, at_page_end(&inet, 8), sizeof inet);
    PROBE(-EINVAL, SYS_connect, 0, &inet, -1);
}

static void probe_address_contents(void)
{
    static const char *const hosts[] = {"::1", "fe80::1", "fec0::1", "ff12::1", "::ffff:1.2.3.4"};

    probe_address(&(struct sockaddr_un){AF_UNIX, "/run/socket"}, sizeof(struct sockaddr_un));
    probe_address(&(struct sockaddr_un){AF_UNIX, "\0abstract"}, 14);
    probe_address(&(struct sockaddr_nl){AF_NETLINK, 0, -1U, 1}, sizeof(struct sockaddr_nl));
    for (size_t i = 0; i < COUNT(hosts); i++) {
        struct sockaddr_in6 address = {AF_INET6, htons(443), .sin6_scope_id = 1};
        inet_pton(AF_INET6, hosts[i], &address.sin6_addr);
        probe_address(&address, sizeof address);
    }
    for (unsigned char i = 0; i < 10; i++) {
        struct sockaddr_ll address = {AF_PACKET, htons(ETH_P_ALL), 1, i, i, i, {0, 1, 0xff}};
        probe_address(&address, sizeof address);
    }
}

static void probe_rare_addresses(void)
{
    static const uint16_t numbers[] = {0, 1, 0x40, 0x41, 0x7f, 0x80, 0x81, 0x100, 0x1002, 0xffff};

    for (uint16_t kind = 0; kind < 6; kind++) {
        probe_address((const uint16_t[10]){AF_TIPC, kind * 0x101, 1, 2, 3, 4, 5, 6}, 16);
        probe_address((const uint16_t[10]){AF_IEEE802154, 0, kind, 0, 1, 2, 3, 4, 5}, 20);
        probe_address((const uint16_t[10]){AF_BLUETOOTH, 1, kind, 0xabcd, 7}, 2 * kind);
        probe_address((const uint16_t[10]){AF_BLUETOOTH, 1, kind}, 6);
        probe_address((const uint16_t[10]){AF_IEEE802154, 0, kind, 0, 0xffff, 0xffff - kind}, 20);
    }
    for (size_t i = 0; i < COUNT(numbers); i++)
        probe_address((const uint16_t[7]){AF_BLUETOOTH, numbers[i], 1, 2, 3, numbers[i], i}, 14);
    for (uint16_t length = 0; length < 32; length++) {
        probe_address((const uint16_t[18]){AF_RXRPC, 1, SOCK_DGRAM, length, AF_INET, 1, 2}, 36);
        probe_address((const uint16_t[18]){AF_RXRPC, 2500, 0, length, AF_INET6, 1, 2, 3, 4}, 36);
    }
}

static void probe_call_signs(void)
{
    static const char *const signs[] = {"N0CALL\3",  "      ", "      \1",  "A B   ",
                                        "lower \17", "A*/   ", "AB    \100"};

    for (size_t i = 0; i < COUNT(signs); i++) {
        unsigned char address[16 + 3 * 7] = {AF_AX25, [12] = i % 4};
        for (size_t j = 0; j < 7; j++)
            address[2 + j] = address[16 + j] = (unsigned char)(signs[i][j] << 1);
        for (size_t length = 16; length <= sizeof address; length += 7)
            probe_address(address, length);
    }
}

static void probe_returned_addresses(long call)
{
    static const int lengths[][2] = {{16, 16}, {128, 16}, {4, 16}, {-1, 16}, {16, 0}};
    static int length;

    for (size_t i = 0; i < COUNT(lengths); i++) {
        length = lengths[i][0];
        PROBE(-EAGAIN, call, 0, &inet, &length);
        during_next_probe(&length, &lengths[i][1], sizeof length);
        PROBE(0, call, 0, &inet, &length);
    }
    PROBE(0, call, 0, NULL, &length);
    PROBE(0, call, 0, &inet, NULL);
    PROBE(0, call, 0, &inet, unreadable());
}

void probes(void)
{
    probe_creation();
    probe_address_lengths();
    probe_address_contents();
    probe_rare_addresses();
    probe_call_signs();
    probe_returned_addresses(SYS_getsockname);
    probe_returned_addresses(SYS_getpeername);
    probe_returned_addresses(SYS_accept4);
#ifdef SYS_accept
    probe_returned_addresses(SYS_accept);
#endif
#ifdef SYS_socketcall
    for (int call = 0; call < 22; call++) {
        PROBE(-EBADF, SYS_socketcall, call, ((const long[6]){1}));
        PROBE(-EFAULT, SYS_socketcall, call, unreadable());
    }
#endif
}
