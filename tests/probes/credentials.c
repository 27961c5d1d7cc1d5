/* Users, groups, capabilities and security modules. */
#include "probe.h"

#include <linux/capability.h>

enum { SYS_LSM_SET_SELF_ATTR = 460, SYS_LSM_LIST_MODULES, MAX_GROUPS = 65536 };

static const uint32_t ids[40] = {1000, -1, 0xfffe, -2};

static void probe_id_calls(const long *calls, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        PROBE(1000, calls[i], &ids[0], &ids[1], &ids[2]);
        PROBE(-EPERM, calls[i], DIRTY(-1), DIRTY(0xffff), DIRTY(-2));
    }
}

static void probe_groups(long get, long set)
{
    static const int counts[] = {0, 4, 32, 33, MAX_GROUPS + 1};

    for (size_t i = 0; i < COUNT(counts); i++) {
        PROBE(counts[i], get, DIRTY(counts[i]), ids);
        PROBE(-EPERM, set, DIRTY(counts[i]), ids);
    }
    PROBE(4, get, 0, NULL);
    PROBE(-EINVAL, get, -1, ids);
    PROBE(-EINVAL, set, -1, ids);
    PROBE(-EFAULT, set, MAX_GROUPS, at_page_end(ids, 8));
}

static void probe_ids(void)
{
    static const long calls[] = {SYS_getuid,    SYS_geteuid,  SYS_getgid,    SYS_getegid,
                                 SYS_setuid,    SYS_setgid,   SYS_setfsuid,  SYS_setfsgid,
                                 SYS_setreuid,  SYS_setregid, SYS_setresuid, SYS_setresgid,
                                 SYS_getresuid, SYS_getresgid};

    probe_id_calls(calls, COUNT(calls));
    probe_groups(SYS_getgroups, SYS_setgroups);
#ifdef SYS_getuid32
    static const long wide_calls[] = {
        SYS_getuid32,    SYS_geteuid32,   SYS_getgid32,    SYS_getegid32,  SYS_setuid32,
        SYS_setgid32,    SYS_setfsuid32,  SYS_setfsgid32,  SYS_setreuid32, SYS_setregid32,
        SYS_setresuid32, SYS_setresgid32, SYS_getresuid32, SYS_getresgid32};

    probe_id_calls(wide_calls, COUNT(wide_calls));
    probe_groups(SYS_getgroups32, SYS_setgroups32);
#endif
}

static void probe_capabilities(void)
{
    static const uint32_t headers[][2] = {{_LINUX_CAPABILITY_VERSION_3, 0},
                                          {_LINUX_CAPABILITY_VERSION_2, 7},
                                          {_LINUX_CAPABILITY_VERSION_1, -1},
                                          {0, 0}};
    static const uint32_t sets[] = {-1, 0, 0, -1, 1 << 20, 0};

    for (size_t i = 0; i < COUNT(headers); i++) {
        PROBE(0, SYS_capget, headers[i], sets);
        PROBE(-EPERM, SYS_capset, headers[i], at_page_end(sets, sizeof sets / 2));
    }
    for (unsigned bit = 1; bit; bit <<= 1) {
        const uint32_t single[] = {bit, 0, bit, 0, bit, bit};
        PROBE(0, SYS_capset, headers[0], at_page_end(single, sizeof single));
    }
    PROBE(-EINVAL, SYS_capget, headers[0], sets);
    PROBE(0, SYS_capget, NULL, sets);
    PROBE(-EFAULT, SYS_capset, unreadable(), sets);

    /* The kernel answers a version that it does not know with its own. */
    void *header = at_page_end(headers[3], sizeof *headers);
    during_next_probe(header, headers[0], sizeof *headers);
    PROBE(0, SYS_capget, header, sets);
}

static void probe_security_modules(void)
{
    static const uint32_t needed = 24;
    static uint64_t modules[18], context[] = {101, 1, 40, 0, 0x636261};
    static uint32_t size = 8;

    for (size_t i = 1; i < COUNT(modules); i++)
        modules[i] = 98 + i;
    PROBE(COUNT(modules), SYS_LSM_LIST_MODULES, modules, &size, DIRTY(1));
    during_next_probe(&size, &needed, sizeof size);
    PROBE(-E2BIG, SYS_LSM_LIST_MODULES, modules, &size, 0);
    PROBE(-EFAULT, SYS_LSM_LIST_MODULES, NULL, NULL, 0);
    for (int attribute = 99; attribute <= 106; attribute++, context[3] += 2)
        PROBE(0, SYS_LSM_SET_SELF_ATTR, DIRTY(attribute), context, sizeof context, DIRTY(1));
    for (size_t length = 31; length <= 34; length++)
        PROBE(-EINVAL, SYS_LSM_SET_SELF_ATTR, 0, context, DIRTY(length), 0);
}

void probes(void)
{
    probe_ids();
    probe_capabilities();
    probe_security_modules();
}
