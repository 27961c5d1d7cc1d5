/* Every command of fcntl. */
#include "file_sweep.h"

#include <linux/fcntl.h>

enum {
    FIRST_LINUX_COMMAND = 1024,
    DUPFD_QUERY = 1027,
    GET_DELEGATION = 1039,
    SET_DELEGATION = 1040
};

static void probe_command(long result, unsigned long command, unsigned long argument)
{
#ifdef __i386__
    PROBE(result, SYS_fcntl64, 0, command, argument);
    if (command >= F_GETLK64 && command <= F_SETLKW64)
        return; /* fcntl refuses these, and the oracles do not show the lock */
#endif
    PROBE(result, SYS_fcntl, 0, command, argument);
}

static void probe_commands(long result, void *argument)
{
    for (int command = 0; command <= F_OFD_SETLKW + 1; command++)
        probe_command(result, command, (unsigned long)argument);
    for (int command = FIRST_LINUX_COMMAND; command <= SET_DELEGATION + 2; command++)
        probe_command(result, command, (unsigned long)argument);
}

static void probe_flags(unsigned long bits)
{
    static const int setters[] = {F_SETFD,  F_SETFL,     F_SETOWN, F_SETSIG,     F_SETLEASE,
                                  F_NOTIFY, F_ADD_SEALS, F_DUPFD,  F_SETPIPE_SZ, DUPFD_QUERY};
    static const int getters[] = {F_GETFD, F_GETFL, F_GETOWN, F_GETSIG, F_GETLEASE, F_GET_SEALS};

    for (size_t i = 0; i < COUNT(setters); i++)
        probe_command(0, setters[i], bits);
    for (size_t i = 0; i < COUNT(getters); i++)
        probe_command(bits & INT_MAX, getters[i], 0);
}

static void probe_kind(short kind)
{
    struct flock lock = {.l_type = kind, .l_whence = kind, .l_start = 1, .l_len = 2, .l_pid = 3};
    struct f_owner_ex owner = {kind, 7};
    uint64_t hint = kind, delegation = (uint64_t)kind << 32;

    probe_command(0, DIRTY(F_GETLK), (unsigned long)&lock);
    probe_command(0, F_SETOWN_EX, (unsigned long)&owner);
    probe_command(0, F_SET_RW_HINT, (unsigned long)&hint);
    probe_command(0, SET_DELEGATION, (unsigned long)&delegation);
}

void probes(void)
{
    struct flock64 lock;

    sweep_pointers(probe_commands, fill_pattern(&lock, sizeof lock), sizeof lock);
    probe_commands(1, unreadable());
    sweep_bits(probe_flags);
    for (short kind = 0; kind <= 8; kind++)
        probe_kind(kind);
    probe_command(-EINVAL, -1L, -1L);
}
