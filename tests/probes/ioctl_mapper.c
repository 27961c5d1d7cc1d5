/* The ioctls of the device mapper. */
#include "ioctl_sweep.h"

#include <linux/dm-ioctl.h>

enum { HEADER = sizeof(struct dm_ioctl), MAX_RECORDS = 128 };

static struct dm_ioctl header_for(size_t size)
{
    return (struct dm_ioctl){{4, 40, 2},           .data_size = HEADER + size,
                             .data_start = HEADER, .target_count = 2,
                             .open_count = -3,     .flags = DM_DATA_OUT_FLAG,
                             .event_nr = 7,        .dev = 0x1234,
                             .name = "name",       .uuid = "uuid"};
}

/* The records whole, with a header that claims less or more than there is, and out of reach. */
static void probe_records(unsigned request, const void *records, size_t size)
{
    static const int errors[] = {0, -4, -20, 100};
    struct {
        struct dm_ioctl header;
        char records[MAX_RECORDS];
    } message = {header_for(size), {0}};

    memcpy(message.records, records, size);
    for (size_t i = 0; i < COUNT(errors); i++) {
        message.header.data_size = HEADER + size + errors[i];
        probe_outcomes(request, &message, HEADER + size);
    }
    probe_outcomes(request, &message, HEADER);
    message.header.data_start = -8;
    probe_outcomes(request, &message, HEADER + size);
}

static void probe_headers(void)
{
    struct dm_ioctl header = header_for(0), answer = header;

    for (unsigned number = 0; number <= DM_GET_TARGET_VERSION_CMD; number++) {
        unsigned request = _IOWR(DM_IOCTL, number, struct dm_ioctl);

        probe_ioctl(request, HEADER);
        probe_outcomes(request, &header, HEADER);
    }
    probe_word(DM_VERSION, &header, HEADER, offsetof(struct dm_ioctl, data_size));
    probe_word(DM_DEV_SUSPEND, &header, HEADER, offsetof(struct dm_ioctl, flags));
    answer.version[1]++;
    probe_change(-ENXIO, DM_TABLE_STATUS, &header, &answer, HEADER);
}

static void probe_targets(void)
{
    static const uint32_t offsets[] = {0, 40, 48};

    for (size_t i = 0; i < COUNT(offsets); i++) {
        const struct {
            struct dm_target_spec target;
            char string[8];
        } table[] = {{{1, 2, -3, offsets[i], "linear"}, "8:0 0"}, {{3, 4, 0, 0, "zero"}, ""}};

        probe_records(DM_TABLE_LOAD, table, sizeof table);
        probe_records(DM_TABLE_STATUS, table, sizeof table);
    }
}

void probes(void)
{
    static const uint32_t devices[] = {5, 0, 24, 'a', 77, 0, 6, 0, 0, 'b'};
    static const uint32_t versions[] = {24, 1, 2, 3, 'a', 0, 0, 4, 5, 6, 'b', 0};
    static const uint64_t dependencies[] = {2, 0x801, 0x802};

    probe_headers();
    probe_targets();
    probe_records(DM_LIST_DEVICES, devices, sizeof devices);
    probe_records(DM_LIST_VERSIONS, versions, sizeof versions);
    probe_records(DM_TABLE_DEPS, dependencies, sizeof dependencies);
    probe_records(DM_TARGET_MSG, "\1\0\0\0\0\0\0\0a message for it", 25);
    probe_records(DM_DEV_RENAME, "a new name for the device", 26);
}
