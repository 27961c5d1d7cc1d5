/* flock and fcntl locks. /proc/locks names the process that took a lock, which may be long gone.
 * The lock is held by whoever has the descriptor, and so shows it in fdinfo. */
#include "inspect/hang/explain.h"

#include "event/named_calls.h"
#include "proc/descriptors.h"
#include "proc/pids.h"
#include "proc/procfs.h"

#include <fcntl.h>
#include <sys/file.h>

/* As the kernel numbers them, whatever the size of our off_t. */
enum { SET_LOCK_WAITING = 7, SET_LOCK_WAITING_64 = 14, SET_OFD_LOCK_WAITING = 38 };

struct lock {
    enum lock_family family;
    enum lock_mode mode;
    pid_t taker; /* as /proc lists it; negative for an OFD lock */
    int64_t first_byte, last_byte;
};

/* "lock:\t1: FLOCK  ADVISORY  WRITE 1234 fd:01:5678 0 EOF" */
static bool parse_lock(char *line, struct lock *lock)
{
    enum { LABEL, FAMILY = 2, MODE = 4, TAKER, FIRST = 7, LAST, COLUMNS };
    char *columns[COLUMNS], *rest;

    for (size_t i = 0; i < COLUMNS; i++)
        if (!(columns[i] = strtok_r(i == 0 ? line : NULL, " \t", &rest)))
            return false;

    bool is_flock = strcmp(columns[FAMILY], "FLOCK") == 0,
         is_ofd = strcmp(columns[FAMILY], "OFDLCK") == 0;
    *lock = (struct lock){
        .family = is_flock ? FAMILY_FLOCK
                  : is_ofd ? FAMILY_OFD
                           : FAMILY_FCNTL,
        .mode = strcmp(columns[MODE], "READ") == 0 ? LOCK_MODE_SHARED : LOCK_MODE_EXCLUSIVE,
        .taker = (pid_t)strtol(columns[TAKER], NULL, 10),
        .first_byte = strtoll(columns[FIRST], NULL, 10),
        .last_byte =
            strcmp(columns[LAST], "EOF") == 0 ? INT64_MAX : strtoll(columns[LAST], NULL, 10),
    };
    return strcmp(columns[LABEL], "lock:") == 0 &&
           (is_flock || is_ofd || strcmp(columns[FAMILY], "POSIX") == 0);
}

/* An fcntl lock belongs to a process, and the others to an open file. */
static bool is_own(const struct inquiry *inquiry, const struct holder *holder,
                   const struct lock *lock)
{
    int fd = (int)inquiry->call->registers[0];

    if (lock->family != inquiry->wait->family)
        return false;
    if (lock->family == FAMILY_FCNTL)
        return holder->pid == inquiry->pid;
    return (holder->pid == inquiry->pid && holder->fd == fd) ||
           proc_shares_file(inquiry->tid, fd, holder->tid, holder->fd);
}

static bool conflicts(const struct wait *wait, const struct lock *lock)
{
    return (wait->family == FAMILY_FLOCK) == (lock->family == FAMILY_FLOCK) &&
           (wait->mode == LOCK_MODE_EXCLUSIVE || lock->mode == LOCK_MODE_EXCLUSIVE) &&
           wait->first_byte <= lock->last_byte && lock->first_byte <= wait->last_byte;
}

/* Any process that shares an open file can unlock it, so those form one group. */
static void add_holder(struct wait *wait, const struct holder *holder, const struct lock *lock)
{
    struct party party = party_of_holder(holder);
    pid_t taker = lock->taker > 0 ? pid_from_listed(lock->taker) : 0;

    party.group = wait->parties.count;
    vector_each(other, &wait->parties) {
        if (other->pid == holder->pid)
            return;
        if (lock->family != FAMILY_FCNTL &&
            proc_shares_file(other->pid, other->fd, holder->tid, holder->fd))
            party.group = other->group;
    }
    if (lock->family == FAMILY_FLOCK && taker != holder->pid) {
        party.taker = taker ?: -1;
        party.taker_has_exited = taker == 0 || !proc_live_thread(taker);
    }
    vector_push(&wait->parties, party);
}

static void add_holders(const struct inquiry *inquiry, const struct statx *file)
{
    holder_list holders = census_holders(&inquiry->surroundings->census, file);

    vector_each(holder, &holders) {
        auto_free char *info = xstrdup(holder->info);
        struct lock lock;

        for (char *rest = info, *line; (line = strsep(&rest, "\n"));)
            if (parse_lock(line, &lock) && conflicts(inquiry->wait, &lock) &&
                !is_own(inquiry, holder, &lock))
                add_holder(inquiry->wait, holder, &lock);
    }
    vector_free(&holders);
}

static uint64_t origin_of(const struct inquiry *inquiry, uint64_t whence, const struct statx *file)
{
    auto_buffer struct buffer info = {0};

    if (whence == SEEK_CUR && inquiry->is_live) {
        buffer_add_char(&info, '\n'); /* the position is on the first line */
        return file_number(descriptor_info(inquiry->tid, (int)inquiry->call->registers[0], &info),
                           "pos", 10);
    }
    return whence == SEEK_END ? file->stx_size : 0;
}

/* type and whence, of two bytes each; then start and length, each aligned as a word is. */
static void read_request(const struct inquiry *inquiry, const struct statx *file)
{
    struct snapshot *snapshot = inquiry->snapshot;
    struct wait *wait = inquiry->wait;
    remote_addr request = inquiry->call->registers[2];
    size_t word = inquiry->call->abi->word_size;
    size_t size = inquiry->call->registers[1] == SET_LOCK_WAITING ? word : sizeof(int64_t);
    uint64_t start = extend(snapshot_word(snapshot, request + word, size), size, true);
    uint64_t length = extend(snapshot_word(snapshot, request + word + size, size), size, true);

    start +=
        origin_of(inquiry, snapshot_word(snapshot, request + sizeof(short), sizeof(short)), file);
    wait->mode = snapshot_word(snapshot, request, sizeof(short)) == F_RDLCK ? LOCK_MODE_SHARED
                                                                            : LOCK_MODE_EXCLUSIVE;
    wait->first_byte = (int64_t)((int64_t)length < 0 ? start + length : start);
    if (length != 0)
        wait->last_byte = (int64_t)(((int64_t)length < 0 ? start : start + length) - 1);
}

bool explain_file_lock(const struct inquiry *inquiry)
{
    int fd = (int)inquiry->call->registers[0], operation = (int)inquiry->call->registers[1];
    struct wait *wait = inquiry->wait;
    auto_buffer struct buffer path = {0};
    struct statx file = {0};

    if (call_is_one_of(inquiry->call, "flock"))
        wait->family = FAMILY_FLOCK;
    else if (call_is_one_of(inquiry->call, "fcntl fcntl64") &&
             (operation == SET_LOCK_WAITING || operation == SET_LOCK_WAITING_64 ||
              operation == SET_OFD_LOCK_WAITING))
        wait->family = operation == SET_OFD_LOCK_WAITING ? FAMILY_OFD : FAMILY_FCNTL;
    else
        return false;

    bool is_known = inquiry->is_live && descriptor_status(inquiry->tid, fd, &file) &&
                    descriptor_path(inquiry->tid, fd, &path);
    wait->kind = WAIT_FILE_LOCK;
    wait->last_byte = INT64_MAX;
    wait->mode = operation & LOCK_SH ? LOCK_MODE_SHARED : LOCK_MODE_EXCLUSIVE;
    if (wait->family != FAMILY_FLOCK)
        read_request(inquiry, &file);
    if (is_known) {
        wait->name = xstrdup(buffer_text(&path));
        add_holders(inquiry, &file);
    }
    wait->is_open = wait->parties.count == 0;
    return true;
}
