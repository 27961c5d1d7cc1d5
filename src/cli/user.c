#include "cli/user.h"

#include "cli/options/words.h"

#include <grp.h>
#include <pwd.h>

static struct error *parse_ids(const char *pair, struct credentials *user)
{
    auto_free char *copy = xstrdup(pair);
    char *group = copy;
    uint64_t uid, gid;

    if (!parse_number(strsep(&group, ":"), 0, UINT32_MAX - 1, &uid) ||
        !parse_number(group, 0, UINT32_MAX - 1, &gid))
        return error_new("Invalid UID:GID pair '%s'", pair);
    *user = (struct credentials){.uid = (uid_t)uid, .gid = (gid_t)gid};
    return NULL;
}

struct error *user_find(const char *name, struct credentials *user)
{
    if (getuid() != 0 || geteuid() != 0)
        return error_new("You must be root to use the -u/--username option");
    if (strchr(name, ':'))
        return parse_ids(name, user);

    const struct passwd *entry = getpwnam(name);
    int count = 0;
    if (!entry)
        return error_new("Cannot find user '%s'", name);
    *user = (struct credentials){.uid = entry->pw_uid, .gid = entry->pw_gid};
    while (getgrouplist(name, user->gid, user->groups, &count) < 0)
        user->groups = xreallocarray(user->groups, (size_t)count, sizeof *user->groups);
    user->group_count = (size_t)count;
    return NULL;
}
