/* Preloaded into trace, makes what is newer than OLD_KERNEL (such as 5.3) fail as it did then. A
 * seccomp filter would be inherited by the program, and change how it is traced. The name of each
 * feature that was missed is added to the file that MISSED names. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <unistd.h>

#define VERSION(major, minor) ((major)*100 + (minor))
#define NEXT(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

/* Callers may have given fewer, but registers are always there to be read. */
#define TAKE_WORDS(words, last)                                   \
    do {                                                          \
        va_list list;                                             \
        va_start(list, last);                                     \
        for (size_t i = 0; i < sizeof(words) / sizeof(long); i++) \
            (words)[i] = va_arg(list, long);                      \
        va_end(list);                                             \
    } while (0)

enum { SET_DISPATCH = 0x4210, GET_DISPATCH, PIDFD_OF_THREAD = O_EXCL };
enum { PAGEMAP_SCAN_NUMBER = 16, PROCMAP_QUERY_NUMBER };
enum { FORMAT_LOST = 1 << 4 };

static long version;
static const char *record;

__attribute__((constructor)) static void begin(void)
{
    char *rest = getenv("OLD_KERNEL");
    long major = rest ? strtol(rest, &rest, 10) : 0;

    version = rest ? VERSION(major, strtol(rest + 1, NULL, 10)) : 0;
    record = getenv("MISSED");
    unsetenv("LD_PRELOAD"); /* it is not for the program */
}

static bool lacks(const char *feature, long since, int error)
{
    if (version == 0 || version >= since)
        return false;

    int file = record ? open(record, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (file >= 0) {
        dprintf(file, "%s\n", feature);
        close(file);
    }
    errno = error;
    return true;
}

long syscall(long sysno, ...)
{
    long words[5];

    TAKE_WORDS(words, sysno);
    if ((sysno == SYS_pidfd_getfd && lacks("pidfd_getfd", VERSION(5, 6), ENOSYS)) ||
        (sysno == SYS_pidfd_open && ((int)words[1] & PIDFD_OF_THREAD) &&
         lacks("PIDFD_THREAD", VERSION(6, 9), EINVAL)) ||
        (sysno == SYS_perf_event_open &&
         (((const struct perf_event_attr *)words[0])->read_format & FORMAT_LOST) &&
         lacks("PERF_FORMAT_LOST", VERSION(6, 0), EINVAL)))
        return -1;
    return NEXT(syscall)(sysno, words[0], words[1], words[2], words[3], words[4], 0L);
}

long ptrace(enum __ptrace_request request, ...)
{
    long words[3];

    TAKE_WORDS(words, request);
    if ((request == PTRACE_GET_SYSCALL_INFO && lacks("syscall_info", VERSION(5, 3), EIO)) ||
        (((int)request == SET_DISPATCH || (int)request == GET_DISPATCH) &&
         lacks("dispatch", VERSION(6, 4), EIO)))
        return -1;
    return NEXT(ptrace)(request, words[0], words[1], words[2]);
}

int ioctl(int fd, unsigned long request, ...)
{
    long words[1];

    TAKE_WORDS(words, request);
    if ((_IOC_TYPE(request) == 'f' && _IOC_NR(request) == PAGEMAP_SCAN_NUMBER &&
         lacks("PAGEMAP_SCAN", VERSION(6, 7), ENOTTY)) ||
        (_IOC_TYPE(request) == 'f' && _IOC_NR(request) == PROCMAP_QUERY_NUMBER &&
         lacks("PROCMAP_QUERY", VERSION(6, 11), ENOTTY)) ||
        (_IOC_TYPE(request) == NSIO && _IOC_NR(request) > _IOC_NR(NS_GET_OWNER_UID) &&
         lacks("NS_GET_PID", VERSION(6, 11), ENOTTY)))
        return -1;
    return NEXT(ioctl)(fd, request, words[0]);
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
    static const char key[] = "\nSeccomp_filters:";
    ssize_t count = NEXT(read)(fd, buf, nbytes);
    char *found = count > 0 ? memmem(buf, (size_t)count, key, strlen(key)) : NULL;

    if (found && lacks("Seccomp_filters", VERSION(5, 9), errno))
        found[1] = '-';
    return count;
}
