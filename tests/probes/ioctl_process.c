/* The ioctls of seccomp listeners, pidfds, and inotify and epoll instances. */
#include "fill.h"

#include <linux/audit.h>
#include <linux/inotify.h>
#include <linux/ioctl.h>
#include <linux/seccomp.h>

/* Newer than some systems' headers. */
#define NOTIF_SET_FLAGS SECCOMP_IOW(4, uint64_t)
#define NOTIF_ID_VALID_WRONG_DIR SECCOMP_IOR(2, uint64_t)
#define GET_INFO(size) _IOC(_IOC_READ | _IOC_WRITE, 0xff, 11, size)
#define SET_POLL_PARAMETERS _IOW(0x8a, 1, uint64_t)
#define GET_POLL_PARAMETERS _IOR(0x8a, 2, uint64_t)

static const unsigned requests[] = {
    SECCOMP_IOCTL_NOTIF_RECV,  SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_IOCTL_NOTIF_ID_VALID,
    SECCOMP_IOCTL_NOTIF_ADDFD, NOTIF_SET_FLAGS,          NOTIF_ID_VALID_WRONG_DIR,
    INOTIFY_IOC_SETNEXTWD,     SET_POLL_PARAMETERS,      GET_POLL_PARAMETERS,
};

static void probe_seccomp(void)
{
    const struct seccomp_notif call = {.id = 7, .data = {.nr = 1, .arch = AUDIT_ARCH_X86_64}};
    void *buffer = filled(ZEROS, sizeof call);

    PROBE(-EINTR, SYS_ioctl, -1, SECCOMP_IOCTL_NOTIF_RECV, buffer);
    during_next_probe(buffer, &call, sizeof call);
    PROBE(0, SYS_ioctl, -1, SECCOMP_IOCTL_NOTIF_RECV, buffer);
    PROBE(0, SYS_ioctl, -1, SECCOMP_IOCTL_NOTIF_ADDFD,
          &(struct seccomp_notif_addfd){.newfd_flags = 1});
}

static void probe_pidfd(void)
{
    for (unsigned number = 1; number <= 10; number++)
        probe_ioctl(_IO(0xff, number), 0);
    for (unsigned size = 56; size <= 96; size += 8)
        probe_ioctl(GET_INFO(size), size);
    for (int bit = 0; bit < 9; bit++) {
        void *info = filled(DISTINCT, 88);

        during_next_probe(info, &(uint64_t){1U << bit}, sizeof(uint64_t));
        PROBE(0, SYS_ioctl, -1, GET_INFO(88), info);
    }
    PROBE(0, SYS_ioctl, -1, GET_INFO(88), ((uint32_t[22]){0xff, [16] = 0x10, 11, 1}));
}

void probes(void)
{
    for (size_t i = 0; i < COUNT(requests); i++)
        probe_ioctl(requests[i], _IOC_SIZE(requests[i]));
    probe_seccomp();
    probe_pidfd();
    PROBE(0, SYS_ioctl, -1, SET_POLL_PARAMETERS, &(uint64_t){1500});
}
