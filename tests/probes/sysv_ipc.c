/* System V IPC and POSIX message queues. */
#include "fill.h"

#include <fcntl.h>
#include <signal.h>

enum { LAYOUT_64 = 0x100, LAST_COMMAND = 21, ROOM = 128 };

static void probe_flags(unsigned flags)
{
    static const struct {
        long type;
        char text[40];
    } message = {-5, "a message that is too long to show"};

    PROBE(1, SYS_shmget, DIRTY(flags), -1L, DIRTY(flags | 0600));
    PROBE(0x1000, SYS_shmat, DIRTY(1), 0, DIRTY(flags));
    PROBE(0, SYS_msgsnd, 1, &message, sizeof message.text, DIRTY(flags));
    PROBE(5, SYS_msgrcv, 1, &message, 9, -3L, flags);
    /* The oracle leaves out the bar after flags that it cannot name. */
    PROBE(1, SYS_semget, flags, DIRTY(-1), flags | 01000);
    PROBE(1, SYS_msgget, flags, flags | 01000);
}

static void probe_control(int command)
{
    PROBE(0, SYS_shmctl, DIRTY(1), command, filled(DISTINCT, ROOM));
    PROBE(0, SYS_msgctl, 1, command, filled(DISTINCT, ROOM));
    PROBE(0, SYS_semctl, 1, DIRTY(2), command, filled(DISTINCT, ROOM));
    PROBE(-EINVAL, SYS_shmctl, -1, command, filled(ONES, ROOM));
    PROBE(0, SYS_msgctl, -1, command, filled(ZEROS, 8));
    PROBE(0, SYS_semctl, -1, -1, command, NULL);
}

static void probe_queues(const void *bytes)
{
    PROBE(0, SYS_mq_open, "queue", O_RDWR | O_CREAT, DIRTY(0600), bytes);
    PROBE(-ENOENT, SYS_mq_open, "queue", O_RDONLY, 0600, bytes);
    PROBE(0, SYS_mq_getsetattr, 0, bytes, bytes);
    PROBE(0, SYS_mq_timedsend, 0, bytes, 5, DIRTY(-1), bytes);
    PROBE(3, SYS_mq_timedreceive, 0, bytes, 5, bytes, bytes);
    PROBE(-EAGAIN, SYS_mq_timedreceive, 0, bytes, 5, bytes, bytes);
#ifdef __LP64__
    PROBE(0, SYS_semop, 1, bytes, DIRTY(3));
    PROBE(0, SYS_semtimedop, 1, bytes, 40, bytes);
#else
    PROBE(0, SYS_semtimedop_time64, 1, bytes, 3, filled(ZEROS, 16));
    PROBE(0, SYS_mq_timedsend_time64, 0, bytes, 5, 1, filled(ZEROS, 16));
    PROBE(3, SYS_mq_timedreceive_time64, 0, bytes, 5, bytes, filled(ZEROS, 16));
#endif
}

void probes(void)
{
    probe_flags(0);
    for (int bit = 0; bit < 32; bit++)
        probe_flags(1U << bit);
    for (int command = 0; command <= LAST_COMMAND; command++) {
        probe_control(command);
        probe_control(command | LAYOUT_64);
    }
    probe_queues(filled(ZEROS, ROOM));
    probe_queues(&(long[ROOM]){O_NONBLOCK, 2, 3, 4});
    probe_queues(NULL);
    for (size_t size = sizeof(long); size <= 3 * sizeof(long); size += sizeof(long))
        PROBE(4, SYS_msgrcv, 1, filled(DISTINCT, size), 2 * sizeof(long), 0, 0);
#ifdef SYS_ipc
    PROBE(0, SYS_ipc, 3 /* SEMCTL */, 1, 2, 16 /* SETVAL */, &(long){7});
#endif
    PROBE(0, SYS_shmdt, 0x1000);
    PROBE(0, SYS_mq_unlink, "queue");
    PROBE(0, SYS_mq_notify, 0, &(struct sigevent){.sigev_signo = SIGUSR1});
}
