/* Mounting, by the old call and by the new ones, and swapping. */
#include "file_sweep.h"

#include <fcntl.h>
#include <linux/mount.h>

enum { OPEN_TREE_ATTR = 467 };

static const char text[] = "a text that is longer than the limit on strings";

static void probe_flags(unsigned long bits)
{
    struct mount_attr attributes = {bits, bits, bits, bits};

    PROBE(0, SYS_mount, text, text, text, bits, text);
    PROBE(0, SYS_mount, "source", "target", "type", MS_MGC_VAL | (bits & 0xffff), "data");
    PROBE(0, SYS_umount2, "target", bits);
    PROBE(0, SYS_swapon, "file", bits);
    PROBE(0, SYS_open_tree, AT_FDCWD, "tree", bits);
    PROBE(0, SYS_move_mount, AT_FDCWD, "from", 0, "to", bits);
    PROBE(0, SYS_fsopen, text, bits);
    PROBE(0, SYS_fsmount, 0, bits, bits);
    PROBE(0, SYS_fspick, AT_FDCWD, "tree", bits);
    PROBE(0, SYS_mount_setattr, AT_FDCWD, "tree", bits, &attributes, sizeof attributes);
    PROBE(0, OPEN_TREE_ATTR, AT_FDCWD, "tree", bits, NULL, 0);
}

static void probe_attributes(long result, void *attributes)
{
    for (size_t size = 24; size <= 48; size += 8) {
        PROBE(result, SYS_mount_setattr, 0, "", 0, attributes, size);
        PROBE(result, OPEN_TREE_ATTR, 0, "", 0, attributes, size);
    }
}

static void probe_configuration(unsigned long command)
{
    static char long_text[300];

    fill_pattern(long_text, sizeof long_text - 1);
    PROBE(0, SYS_fsconfig, 0, command, text, text, 0);
    PROBE(0, SYS_fsconfig, 0, command, long_text, long_text, DIRTY(40));
    PROBE(0, SYS_fsconfig, 0, command, "key", "value", AT_FDCWD);
    PROBE(0, SYS_fsconfig, 0, command, NULL, NULL, 3);
}

void probes(void)
{
    static const long on_path[] = {SYS_swapoff, SYS_acct, SYS_uselib, SYS_pivot_root};
    uint64_t words[5];

    sweep_bits(probe_flags);
    sweep_pointers(probe_attributes, fill_pattern(words, sizeof words), sizeof words);
    probe_attributes(0, (uint64_t[6]){MOUNT_ATTR_IDMAP, 0, MS_SHARED, 0});
    probe_attributes(0, (uint64_t[6]){0, MOUNT_ATTR_IDMAP, 0, 0});
    probe_attributes(0, (uint64_t[6]){MOUNT_ATTR_IDMAP, 0, 0, 1ULL << 32});
    PROBE(0, SYS_mount_setattr, 0, "", 0, at_page_end(words, sizeof words), -1L);
    for (int command = 0; command <= 10; command++)
        probe_configuration(DIRTY(command));
    for (size_t i = 0; i < COUNT(on_path); i++)
        PROBE(0, on_path[i], text, text);
    for (int option = 0; option <= 4; option++)
        PROBE(0, SYS_sysfs, option, text, text);
    PROBE(0, SYS_mount, NULL, NULL, NULL, MS_BIND | MS_REMOUNT, NULL);
#ifdef __i386__
    PROBE(0, SYS_umount, text);
#endif
}
