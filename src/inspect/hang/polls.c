/* The descriptors that poll, select and epoll wait on. */
#include "inspect/hang/explain.h"

#include "base/text.h"
#include "event/named_calls.h"
#include "proc/descriptors.h"

#include <limits.h>
#include <poll.h>

enum { MAX_CHANNELS = 64, MAX_DESCRIPTORS = 1 << 20 };

/* epoll has the same bits as poll. */
static void add_descriptor(const struct inquiry *inquiry, int fd, unsigned events)
{
    struct wait *wait = inquiry->wait;

    if (wait->channels.count < MAX_CHANNELS)
        wait->is_open |= explain_channel(inquiry, fd, events & (POLLIN | POLLPRI | POLLRDNORM),
                                         events & (POLLOUT | POLLWRNORM));
    else
        wait->more_channels++;
}

static void add_poll_set(const struct inquiry *inquiry)
{
    size_t size =
        MIN((uint32_t)inquiry->call->registers[1], MAX_DESCRIPTORS) * sizeof(struct pollfd);
    auto_free struct pollfd *set = xcalloc(1, size + 1);

    size = inquiry->snapshot->read(inquiry->snapshot, inquiry->call->registers[0], set, size);
    for (size_t i = 0; i < size / sizeof *set; i++)
        if (set[i].fd >= 0)
            add_descriptor(inquiry, set[i].fd, (uint16_t)set[i].events);
}

static void add_select_sets(const struct inquiry *inquiry)
{
    static const unsigned meanings[] = {POLLIN, POLLOUT, POLLPRI};
    size_t count = MIN((uint32_t)inquiry->call->registers[0], MAX_DESCRIPTORS),
           size = count / CHAR_BIT + 1;
    auto_free uint8_t *sets = xcalloc(COUNT_OF(meanings), size);

    for (size_t set = 0; set < COUNT_OF(meanings); set++)
        inquiry->snapshot->read(inquiry->snapshot, inquiry->call->registers[1 + set],
                                sets + set * size, size);
    for (size_t fd = 0; fd < count; fd++) {
        unsigned events = 0;
        for (size_t set = 0; set < COUNT_OF(meanings); set++)
            events |= sets[set * size + fd / CHAR_BIT] >> fd % CHAR_BIT & 1 ? meanings[set] : 0;
        if (events)
            add_descriptor(inquiry, (int)fd, events);
    }
}

static int compare_descriptors(const void *a, const void *b)
{
    return COMPARE(((const struct pollfd *)a)->fd, ((const struct pollfd *)b)->fd);
}

/* "tfd: 5 events: 19 data: ..." for each member, in no useful order. */
static void add_epoll_set(const struct inquiry *inquiry)
{
    auto_buffer struct buffer info = {0};
    VECTOR(struct pollfd) members = {0};
    char *rest = inquiry->is_live
                     ? descriptor_info(inquiry->tid, (int)inquiry->call->registers[0], &info)
                     : NULL;

    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *events = strstr(line, "events:");
        if (events && starts_with(line, "tfd:"))
            vector_push(&members,
                        (struct pollfd){(int)strtol(line + strlen("tfd:"), NULL, 10),
                                        (short)strtoul(events + strlen("events:"), NULL, 16)});
    }
    vector_sort(&members, compare_descriptors);
    vector_each(member, &members)
        add_descriptor(inquiry, member->fd, (uint16_t)member->events);
    vector_free(&members);
}

/* One that unblocks signals for its duration is waiting for those too. */
static bool takes_signals(const struct inquiry *inquiry)
{
    const struct call *call = inquiry->call;

    if (call_is_one_of(call, "pselect6 pselect6_time64"))
        return snapshot_word(inquiry->snapshot, call->registers[5], call->abi->word_size) != 0;
    if (call_is_one_of(call, "ppoll ppoll_time64"))
        return call->registers[3] != 0;
    return call_is_one_of(call, "epoll_pwait epoll_pwait2") && call->registers[4] != 0;
}

bool explain_poll(const struct inquiry *inquiry)
{
    static const struct {
        const char *names;
        void (*add_descriptors)(const struct inquiry *inquiry);
        int timeout;
        bool is_pointer; /* or else milliseconds */
    } forms[] = {
        {"poll", add_poll_set, 2, false},
        {"ppoll ppoll_time64", add_poll_set, 2, true},
        {"select _newselect pselect6 pselect6_time64", add_select_sets, 4, true},
        {"epoll_wait epoll_pwait", add_epoll_set, 3, false},
        {"epoll_pwait2", add_epoll_set, 3, true},
    };
    struct wait *wait = inquiry->wait;

    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        uint64_t timeout = inquiry->call->registers[forms[i].timeout];
        if (!call_is_one_of(inquiry->call, forms[i].names))
            continue;
        wait->kind = WAIT_POLL;
        wait->has_timeout = forms[i].is_pointer ? timeout != 0 : (int)timeout >= 0;
        wait->is_open = takes_signals(inquiry);
        forms[i].add_descriptors(inquiry);
        wait->is_open |= wait->channels.count == 0 || wait->more_channels > 0;
        return true;
    }
    return false;
}
