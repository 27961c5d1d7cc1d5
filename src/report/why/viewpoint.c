#include "report/why/viewpoint.h"

#include "base/text.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/sysmacros.h>

enum { MAX_DEVICES = 1024 };

int viewpoint_handle(const struct viewpoint *view, int fd)
{
    int handle = -1;

    source_typed_fact(view->source, FACT_FD_HANDLE, fact_key(0, fd), &handle, sizeof handle);
    return handle;
}

bool viewpoint_open(struct viewpoint *view, struct source *source, struct map *device_kinds)
{
    auto_buffer struct buffer path = {0};

    *view = (struct viewpoint){.source = source, .device_kinds = device_kinds};
    view->root = viewpoint_handle(view, ROOT_DIRECTORY);
    source->fact(source, PHASE_EXIT, FACT_FD_PATH, fact_key(0, ROOT_DIRECTORY), &path);
    view->root_path = xstrdup(path.length > 1 ? buffer_text(&path) : "");
    return source_typed_fact(source, FACT_IDENTITY, 0, &view->identity, sizeof view->identity) &&
           view->root >= 0;
}

void viewpoint_close(struct viewpoint *view)
{
    cleanup_close(&view->root);
    free(view->root_path);
}

bool handle_status(int handle, struct statx *status)
{
    return statx(handle, "", AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW | AT_STATX_DONT_SYNC,
                 STATX_BASIC_STATS | STATX_MNT_ID, status) == 0;
}

static bool is_in_group(const struct identity *identity, gid_t group)
{
    for (size_t i = 0; i < identity->group_count; i++)
        if (identity->groups[i] == group)
            return true;
    return identity->gid == group;
}

bool viewpoint_may(const struct viewpoint *view, const struct statx *file, int access)
{
    const struct identity *identity = &view->identity;
    bool is_directory = S_ISDIR(file->stx_mode);
    int allowed = file->stx_mode >> (identity->uid == file->stx_uid         ? 6
                                     : is_in_group(identity, file->stx_gid) ? 3
                                                                            : 0);

    if (identity->capabilities & 1U << CAP_DAC_READ_SEARCH)
        allowed |= R_OK | (is_directory ? X_OK : 0);
    if (identity->capabilities & 1U << CAP_DAC_OVERRIDE)
        allowed |= R_OK | W_OK | (is_directory || (file->stx_mode & 0111) ? X_OK : 0);
    return (allowed & access) == access;
}

static bool has_option(const char *options, const char *option)
{
    auto_free char *list = xasprintf(",%s,", options), *item = xasprintf(",%s,", option);

    return strstr(list, item);
}

/* ID PARENT MAJOR:MINOR ROOT POINT OPTIONS [TAG]... - TYPE SOURCE OPTIONS */
static bool read_mount(char *line, const struct statx *file, struct mount *mount)
{
    enum { ID, DEVICE = 2, POINT = 4, OPTIONS, FIELDS };
    auto_free char *device = xasprintf("%u:%u", file->stx_dev_major, file->stx_dev_minor);
    char *fields[FIELDS];

    for (size_t i = 0; i < FIELDS; i++)
        fields[i] = strsep(&line, " ");

    char *type = line ? strstr(line, "- ") : NULL;
    if (!type || (file->stx_mask & STATX_MNT_ID ? strtoull(fields[ID], NULL, 10) != file->stx_mnt_id
                                                : strcmp(fields[DEVICE], device) != 0))
        return false;
    mount->is_read_only =
        has_option(fields[OPTIONS], "ro") || has_option(strrchr(type, ' ') + 1, "ro");
    mount->forbids_exec = has_option(fields[OPTIONS], "noexec");
    type += strlen("- ");
    snprintf(mount->type, sizeof mount->type, "%.*s", (int)strcspn(type, " "), type);
    snprintf(mount->point, sizeof mount->point, "%s", fields[POINT]);
    return true;
}

bool viewpoint_mount(const struct viewpoint *view, const struct statx *file, struct mount *mount)
{
    auto_buffer struct buffer mounts = {0};

    view->source->fact(view->source, PHASE_EXIT, FACT_MOUNTS, 0, &mounts);
    for (char *rest = buffer_text(&mounts), *line; (line = strsep(&rest, "\n"));)
        if (read_mount(line, file, mount))
            return true;
    return false;
}

bool viewpoint_can_enter(const struct viewpoint *view, const struct statx *directory)
{
    static char safe, unsafe;
    uint64_t device = makedev(directory->stx_dev_major, directory->stx_dev_minor);
    uint64_t key = device ^ directory->stx_mnt_id << 44;
    struct mount mount;

    if (view->device_kinds->count > MAX_DEVICES)
        map_free(view->device_kinds);
    if (!map_get(view->device_kinds, key))
        map_put(view->device_kinds, key,
                viewpoint_mount(view, directory, &mount) &&
                        (strcmp(mount.type, "proc") == 0 || starts_with(mount.type, "fuse"))
                    ? &unsafe
                    : &safe);
    return map_get(view->device_kinds, key) == &safe;
}
