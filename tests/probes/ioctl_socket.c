/* The ioctls of sockets and network interfaces. */
#include "fill.h"

#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>

#include <linux/sockios.h>

static const struct ifreq loopback = {.ifr_name = "lo", .ifr_addr = {AF_INET, "\0\1\177\0\0\1"}};

static void probe_request(unsigned request)
{
    struct ifreq unended = loopback;

    memset(unended.ifr_name, 'a', sizeof unended.ifr_name);
    PROBE(0, SYS_ioctl, -1, request, &loopback);
    PROBE(-ENODEV, SYS_ioctl, -1, request, &unended);
    PROBE(0, SYS_ioctl, -1, request, filled(ZEROS, sizeof loopback));
    PROBE(-EFAULT, SYS_ioctl, -1, request, filled(ZEROS, 3));
}

static void probe_list(long result, int room, struct ifreq *buffer)
{
    struct ifconf list = {room, {.ifcu_req = buffer}};

    PROBE(result, SYS_ioctl, -1, SIOCGIFCONF, &list);
    during_next_probe(&list.ifc_len, &(int){sizeof *buffer}, sizeof(int));
    PROBE(result, SYS_ioctl, -1, SIOCGIFCONF, &list);
}

void probes(void)
{
    struct ifreq interfaces[] = {loopback, loopback};

    for (unsigned request = FIOSETOWN; request <= SIOCBRDELIF; request++)
        if (request != SIOCGIFCONF)
            probe_request(request);
    PROBE(0, SYS_ioctl, -1, SIOCGIFFLAGS, filled(ONES, sizeof loopback));
    for (sa_family_t hardware = 0; hardware <= 32; hardware++)
        PROBE(0, SYS_ioctl, -1, SIOCGIFHWADDR,
              (&(struct ifreq){.ifr_hwaddr = {hardware, "0123456789abc"}}));
    probe_list(0, 0, NULL);
    probe_list(0, sizeof interfaces, interfaces);
    probe_list(0, sizeof *interfaces + 1, interfaces);
    probe_list(-EINVAL, sizeof interfaces, interfaces);
}
