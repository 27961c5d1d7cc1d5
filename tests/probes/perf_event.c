/* perf_event_open, and the ioctls of its events. */
#include "fill.h"

#include <linux/perf_event.h>

static const unsigned requests[] = {
    PERF_EVENT_IOC_ENABLE,  PERF_EVENT_IOC_DISABLE,      PERF_EVENT_IOC_RESET,
    PERF_EVENT_IOC_REFRESH, PERF_EVENT_IOC_PAUSE_OUTPUT, PERF_EVENT_IOC_SET_OUTPUT,
    PERF_EVENT_IOC_SET_BPF, PERF_EVENT_IOC_SET_FILTER,   PERF_EVENT_IOC_PERIOD,
    PERF_EVENT_IOC_ID,
};

static void probe_open(const struct perf_event_attr *attr)
{
    PROBE(-EACCES, SYS_perf_event_open, attr, DIRTY(0), DIRTY(-1), -1, PERF_FLAG_FD_CLOEXEC);
}

static void probe_sizes(void)
{
    static const uint32_t sizes[] = {64, 111, 112, 117, 120, 144, 145};
    const uint32_t kernel_size = PERF_ATTR_SIZE_VER7;

    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct perf_event_attr *attr = filled(ONES, sizes[i]);

        attr->size = sizes[i];
        probe_open(attr);
        during_next_probe(&attr->size, &kernel_size, sizeof kernel_size);
        PROBE(-E2BIG, SYS_perf_event_open, attr, 0, -1, -1, 0);
    }
    probe_open(filled(ZEROS, offsetof(struct perf_event_attr, wakeup_events)));
    for (uint32_t kind = 0; kind <= 8; kind++)
        probe_open(&(struct perf_event_attr){.type = PERF_TYPE_BREAKPOINT, .bp_type = kind});
}

void probes(void)
{
    probe_sizes();
    for (uint32_t type = 0; type <= PERF_TYPE_MAX; type++) {
        for (uint64_t config = 0; config <= 12; config++)
            probe_open(&(struct perf_event_attr){.type = type, .config = config});
#ifdef __x86_64__ /* the older oracle orders the parts differently */
        probe_open(&(struct perf_event_attr){.type = type, .config = 0x1201010203});
#endif
    }
    for (uint32_t size = 8; size <= PERF_ATTR_SIZE_VER7; size += 8)
        probe_open(&(struct perf_event_attr){.type = PERF_TYPE_RAW, .size = size});
    for (int bit = 0; bit <= 38; bit++) {
        uint64_t flag = 1ULL << bit;
        uint64_t words[16] = {(uint64_t)PERF_ATTR_SIZE_VER7 << 32 | PERF_TYPE_RAW,
                              1,
                              2,
                              flag,
                              flag,
                              flag,
                              3,
                              4,
                              5,
                              6};

        probe_open((const struct perf_event_attr *)words);
    }
    probe_open(NULL);
    for (size_t i = 0; i < COUNT(requests); i++)
        probe_ioctl(requests[i], sizeof(uint64_t));
    PROBE(0, SYS_perf_event_open, unreadable(), -1, 0, 0, -1L);
}
