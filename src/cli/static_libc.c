/* In a static binary, the linker puts each of these in place of glibc's. Those load shared
 * libraries, which must be of the very glibc that was linked in, and a container's are not. */
#include "base/base.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>

void *__wrap_dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    return NULL;
}

/* By name, or by id if that is NULL. */
static struct passwd *find_user(const char *name, uid_t uid)
{
    auto_fclose FILE *file = fopen("/etc/passwd", "re");

    for (struct passwd *user; file && (user = fgetpwent(file));)
        if (name ? strcmp(user->pw_name, name) == 0 : user->pw_uid == uid)
            return user;
    return NULL;
}

struct passwd *__wrap_getpwnam(const char *name)
{
    return find_user(name, 0);
}

struct passwd *__wrap_getpwuid(uid_t uid)
{
    return find_user(NULL, uid);
}

static bool has_member(const struct group *group, const char *user)
{
    for (char *const *member = group->gr_mem; *member; member++)
        if (strcmp(*member, user) == 0)
            return true;
    return false;
}

int __wrap_getgrouplist(const char *user, gid_t primary, gid_t *groups, int *count)
{
    auto_fclose FILE *file = fopen("/etc/group", "re");
    int room = *count;

    *count = 1;
    if (room > 0)
        groups[0] = primary;
    for (const struct group *group; file && (group = fgetgrent(file));)
        if (group->gr_gid != primary && has_member(group, user) && ++*count <= room)
            groups[*count - 1] = group->gr_gid;
    return *count <= room ? *count : -1;
}
