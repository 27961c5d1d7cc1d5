/* Only for a static binary. glibc's own versions of these load shared libraries, which must be of
 * the very glibc that was linked in, and a container's are not. */
#include "base/base.h"

#include <dlfcn.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

void *dlopen(const char *path UNUSED, int flags UNUSED)
{
    return NULL;
}

/* By name, or by id if that is NULL. */
static struct passwd *find_user(const char *name, uid_t uid)
{
    FILE *file = fopen("/etc/passwd", "re");
    struct passwd *user;

    if (!file)
        return NULL;
    while ((user = fgetpwent(file)))
        if (name ? strcmp(user->pw_name, name) == 0 : user->pw_uid == uid)
            break;
    fclose(file);
    return user;
}

struct passwd *getpwnam(const char *name)
{
    return find_user(name, 0);
}

struct passwd *getpwuid(uid_t uid)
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

int getgrouplist(const char *user, gid_t primary, gid_t *groups, int *count)
{
    FILE *file = fopen("/etc/group", "re");
    int room = *count;

    *count = 1;
    if (room > 0)
        groups[0] = primary;
    for (const struct group *group; file && (group = fgetgrent(file));)
        if (group->gr_gid != primary && has_member(group, user) && ++*count <= room)
            groups[*count - 1] = group->gr_gid;
    if (file)
        fclose(file);
    return *count <= room ? *count : -1;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
