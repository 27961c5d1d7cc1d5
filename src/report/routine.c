#include "report/routine.h"

#include "event/call.h"

#include <errno.h>
#include <fnmatch.h>

/* What the C library, the loader and interpreters look for as they start. */
/* clang-format off */
static const char *const routine[] = {
    "/usr/*/locale*/*", "*/LC_MESSAGES/*", "*/gconv/*", "/etc/locale*", "*/terminfo*", "/dev/tty",
    "/etc/ld.so.*", "/etc/ld-musl-*", "*/glibc-hwcaps/*", "*/run/nscd/*", "/etc/selinux/*",
    "*/selinux", "/run/systemd/*", "/proc/sys/crypto/*", "*/pyvenv.cfg", "*/pybuilddir.txt",
    "*._pth", "*/__pycache__*", "*/__init__.*", "*/<*>",
};

static const char *const of_system[] = {
    "/usr/*", "/lib*", "/bin/*", "/sbin/*", "/proc/*", "/sys/*",
};

/* The defaults of common tools, dot files, and what linkers and importers seek. */
static const char *const optional[] = {
    "/etc/git*", "/etc/ssl/*", "/etc/pki/*", "/etc/gnutls/*", "/etc/gcrypt/*", "/etc/default/*",
    "/etc/gai.conf", "/etc/host.conf", "/etc/localtime", "/etc/pam.d/*", "/etc/security/*",
    "/etc/*rc", "/etc/krb5.conf", "/etc/gss/*", "/etc/ldap/*", "/etc/os-release", "/etc/nsswitch.*",
    "/etc/xdg/*", "/etc/profile*", "/dev/log", "*/.[!./]*", "*.so", "*.so.*", "*/lib*.a", "*.gch",
    "*/package.json", "*/openssl.cnf", "*.git/*",
};
/* clang-format on */

static bool matches_any(const char *const *patterns, size_t count, const char *path)
{
    while (count-- > 0)
        if (fnmatch(patterns[count], path, 0) == 0)
            return true;
    return false;
}

bool is_routine_path(const char *path)
{
    return matches_any(routine, COUNT_OF(routine), path);
}

bool is_system_path(const char *path)
{
    return matches_any(of_system, COUNT_OF(of_system), path);
}

bool is_optional_path(const char *path)
{
    return is_system_path(path) || matches_any(optional, COUNT_OF(optional), path);
}

bool is_flow_control(int error)
{
    return error == EAGAIN || error == EINTR || error == EINPROGRESS || error == EALREADY ||
           is_restart_error(error);
}
