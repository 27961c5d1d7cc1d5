/* The ioctls of btrfs. */
#include "ioctl_sweep.h"

#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>

static const unsigned requests[] = {
    BTRFS_IOC_SNAP_CREATE,
    BTRFS_IOC_SNAP_CREATE_V2,
    BTRFS_IOC_SYNC,
    BTRFS_IOC_DEFAULT_SUBVOL,
    BTRFS_IOC_START_SYNC,
    BTRFS_IOC_QUOTA_CTL,
    BTRFS_IOC_QGROUP_LIMIT,
    BTRFS_IOC_QGROUP_ASSIGN,
    BTRFS_IOC_QGROUP_CREATE,
    BTRFS_IOC_QUOTA_RESCAN,
    BTRFS_IOC_QUOTA_RESCAN_STATUS,
    BTRFS_IOC_SUBVOL_GETFLAGS,
    BTRFS_IOC_SUBVOL_SETFLAGS,
    BTRFS_IOC_SEND,
    BTRFS_IOC_SET_RECEIVED_SUBVOL,
    BTRFS_IOC_DEFRAG_RANGE,
    BTRFS_IOC_GET_FEATURES,
    BTRFS_IOC_GET_SUPPORTED_FEATURES,
    BTRFS_IOC_SET_FEATURES,
    BTRFS_IOC_FS_INFO,
    BTRFS_IOC_SPACE_INFO,
    BTRFS_IOC_BALANCE_CTL,
    BTRFS_IOC_BALANCE_PROGRESS,
    BTRFS_IOC_SCRUB,
    BTRFS_IOC_SCRUB_PROGRESS,
    BTRFS_IOC_DEV_INFO,
    BTRFS_IOC_GET_DEV_STATS,
    BTRFS_IOC_DEV_REPLACE,
    BTRFS_IOC_TREE_SEARCH,
    BTRFS_IOC_TREE_SEARCH_V2,
    BTRFS_IOC_INO_LOOKUP,
    BTRFS_IOC_INO_PATHS,
    BTRFS_IOC_LOGICAL_INO,
};

static void probe_searches(void)
{
    for (uint32_t count = 0; count <= 4; count++) {
        const struct {
            struct btrfs_ioctl_search_key key;
            uint64_t size;
            struct btrfs_ioctl_search_header results[2];
        } search = {{BTRFS_FS_TREE_OBJECTID, BTRFS_FIRST_FREE_OBJECTID, BTRFS_LAST_FREE_OBJECTID,
                     .min_type = BTRFS_INODE_ITEM_KEY, .nr_items = count},
                    count == 4 ? 4096 : sizeof search.results,
                    {{1, BTRFS_ROOT_TREE_OBJECTID, 2, BTRFS_ROOT_ITEM_KEY, 0}}};

        probe_outcomes(BTRFS_IOC_TREE_SEARCH_V2, &search, sizeof search);
        PROBE(-EOVERFLOW, SYS_ioctl, -1, BTRFS_IOC_TREE_SEARCH_V2, &search);
    }
}

static void probe_lists(void)
{
    static const uint32_t container[] = {1, 2, 3, 4, 24, 0, 26, 0, 27, 0, 'a' | 'b' << 16};
    struct btrfs_ioctl_ino_path_args query = {
        .fspath = (uintptr_t)at_page_end(container, sizeof container)};

    probe_outcomes(BTRFS_IOC_INO_PATHS, &query, sizeof query);
    probe_outcomes(BTRFS_IOC_LOGICAL_INO, &query, sizeof query);
    for (uint64_t slots = 0; slots <= 1; slots++)
        probe_outcomes(BTRFS_IOC_SPACE_INFO, (uint64_t[]){slots, 1, 1, 2, 3}, 5 * sizeof slots);
}

static void probe_devices(void)
{
    static struct btrfs_ioctl_dev_replace_args replacement = {.status = {1, 123, 5, 6, 7, 8}};

    for (replacement.cmd = 0; replacement.cmd <= 2; replacement.cmd++)
        probe_outcomes(BTRFS_IOC_DEV_REPLACE, &replacement, sizeof replacement);
    probe_word(BTRFS_IOC_GET_DEV_STATS, filled(ZEROS, sizeof(struct btrfs_ioctl_get_dev_stats)),
               sizeof(struct btrfs_ioctl_get_dev_stats),
               offsetof(struct btrfs_ioctl_get_dev_stats, nr_items));
    probe_outcomes(BTRFS_IOC_BALANCE_V2, filled(ONES, sizeof(struct btrfs_ioctl_balance_args)),
                   sizeof(struct btrfs_ioctl_balance_args));
}

void probes(void)
{
    probe_sized_ioctls(requests, COUNT(requests));
    probe_searches();
    probe_lists();
    probe_devices();
}
