/* The ioctls of terminals. */
#include "fill.h"

#include <asm/ioctls.h>
#include <asm/termbits.h>
#include <fcntl.h>
#include <unistd.h>

static void probe_modes(void)
{
    for (int bit = 0; bit < 32; bit++) {
        tcflag_t flag = 1U << bit;
        struct termios modes = {flag, flag, flag, flag, .c_line = bit};

        PROBE(0, SYS_ioctl, -1, TCGETS, &modes);
        modes.c_cflag = (bit & 0xf) | (bit & 0x10 ? CBAUDEX : 0);
        PROBE(0, SYS_ioctl, -1, TCSETS, &modes);
    }
}

/* A request that the sound timer shares has only one name on a terminal. */
static void probe_shared_names(const char *device)
{
    int fd = open(device, O_RDWR | O_NOCTTY);

    for (unsigned request = TCGETS; request <= TCSETSF; request++)
        PROBE(0, SYS_ioctl, fd, request, NULL);
    close(fd);
}

void probes(void)
{
    static const unsigned sized[] = {TCGETS2,  TCSETS2,    TCSETSW2, TCSETSF2,   TIOCGPTN,
                                     TIOCGDEV, TIOCSPTLCK, TIOCSIG,  TIOCGPTLCK, TIOCGEXCL};

    for (unsigned request = TCGETS; request <= FIOQSIZE; request++)
        probe_ioctl(request, sizeof(struct termios));
    for (size_t i = 0; i < COUNT(sized); i++)
        probe_ioctl(sized[i], _IOC_SIZE(sized[i]));
    for (int action = 0; action <= 4; action++) {
        PROBE(0, SYS_ioctl, -1, TCXONC, action);
        PROBE(0, SYS_ioctl, -1, TCFLSH, action);
    }
    PROBE(0, SYS_ioctl, -1, TCSBRK, DIRTY(-1));
    probe_modes();
    probe_shared_names("/dev/null");
#ifdef __LP64__ /* the older oracle always gives both names */
    probe_shared_names("/dev/ptmx");
#endif
}
