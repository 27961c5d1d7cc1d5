/* Calls that make, remove and follow names, and change who may use them. */
#include "file_sweep.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { FCHMODAT2 = 452 };

static void probe_flags(unsigned long bits)
{
    PROBE(0, SYS_access, "file", bits);
    PROBE(0, SYS_faccessat, AT_FDCWD, "file", bits);
    PROBE(0, SYS_faccessat2, AT_FDCWD, "file", bits, bits);
    PROBE(0, SYS_unlinkat, AT_FDCWD, "file", bits);
    PROBE(0, SYS_linkat, AT_FDCWD, "old", 0, "new", bits);
    PROBE(0, SYS_renameat2, AT_FDCWD, "old", 0, "new", bits);
    PROBE(0, SYS_fchownat, AT_FDCWD, "file", bits, bits, bits);
    PROBE(0, FCHMODAT2, AT_FDCWD, "file", bits, bits);
    PROBE(bits & 07777777, SYS_umask, bits);
    PROBE(0, SYS_mknod, "file", bits, bits);
}

static void probe_owners(unsigned long owner)
{
    PROBE(0, SYS_chown, "file", owner, 5);
    PROBE(0, SYS_lchown, "file", 5, owner);
    PROBE(0, SYS_fchown, 0, owner, owner);
#ifdef __i386__
    PROBE(0, SYS_chown32, "file", owner, 5);
    PROBE(0, SYS_lchown32, "file", 5, owner);
    PROBE(0, SYS_fchown32, 0, owner, owner);
#endif
}

static void probe_names(long result, void *name)
{
    static const long one[] = {SYS_chdir, SYS_chroot, SYS_rmdir, SYS_unlink, SYS_mkdir, SYS_chmod};
    static const long two[] = {SYS_rename, SYS_link, SYS_symlink};

    for (size_t i = 0; i < COUNT(one); i++)
        PROBE(result, one[i], name, DIRTY(0170755));
    for (size_t i = 0; i < COUNT(two); i++)
        PROBE(result, two[i], name, name);
    PROBE(result, SYS_mkdirat, 0, name, 0);
    PROBE(result, SYS_fchmodat, 0, name, 04755);
    PROBE(result, SYS_renameat, 0, name, AT_FDCWD, name);
    PROBE(result, SYS_symlinkat, name, AT_FDCWD, name);
    for (long length = 12; length <= 48; length += 12) {
        PROBE(result ?: length, SYS_getcwd, name, -1L);
        PROBE(result ?: length, SYS_readlink, "link", name, -1L);
        PROBE(result ?: length, SYS_readlinkat, AT_FDCWD, "link", name, 48);
    }
}

void probes(void)
{
    static const char name[48] = "/a/path/that/is/longer/than/the/limit/on/text/.";

    sweep_bits(probe_flags);
    sweep_pointers(probe_names, name, sizeof name);
    probe_owners(DIRTY(1000));
    probe_owners(0xffff);
    probe_owners(-2L);
    probe_owners(-1L);
    for (unsigned kind = 0; kind <= S_IFMT; kind += S_IFIFO) {
        PROBE(0, SYS_mknodat, AT_FDCWD, "node", kind | 0640, DIRTY(0x12345678));
        PROBE(0, SYS_mknodat, AT_FDCWD, "node", kind | 07000, 0);
    }
    PROBE(0, SYS_fchdir, 0);
    PROBE(0, SYS_fchmod, 0, 07);
}
