/* Does what its arguments say, in order and in silence, and exits with 0. */
#include <fcntl.h>
#include <grp.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static char **words;

static bool is(const char *word)
{
    return *words && strcmp(*words, word) == 0 && words++;
}

static struct sockaddr *loopback(const char *port)
{
    static struct sockaddr_in address = {AF_INET};

    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons((uint16_t)strtol(port, NULL, 10));
    return (struct sockaddr *)&address;
}

static struct sockaddr *local(const char *path)
{
    static struct sockaddr_un address = {AF_UNIX};

    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return (struct sockaddr *)&address;
}

static int begin_connect(const char *port)
{
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

    (void)!connect(fd, loopback(port), sizeof(struct sockaddr_in));
    return fd;
}

static int await_connect(const char *port)
{
    int fd = begin_connect(port);

    poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
    return fd;
}

static bool use_sockets(void)
{
    int error, fd = -1;

    if (is("connect"))
        (void)!connect(socket(AF_INET, SOCK_STREAM, 0), loopback(*words++),
                       sizeof(struct sockaddr_in));
    else if (is("connect-and-ask"))
        getsockopt(await_connect(*words++), SOL_SOCKET, SO_ERROR, &error,
                   &(socklen_t){sizeof error});
    else if (is("connect-and-send"))
        send(await_connect(*words++), "", 1, MSG_NOSIGNAL);
    else if (is("connect-and-give-up"))
        close(begin_connect(*words++));
    else if (is("connect-local"))
        (void)!connect(socket(AF_UNIX, SOCK_STREAM, 0), local(*words++),
                       sizeof(struct sockaddr_un));
    else if (is("bind-local"))
        (void)!bind(socket(AF_UNIX, SOCK_STREAM, 0), local(*words++), sizeof(struct sockaddr_un));
    else if (is("listen"))
        fd = socket(AF_INET, SOCK_STREAM, 0);
    else
        return false;
    if (fd >= 0 && bind(fd, loopback(*words++), sizeof(struct sockaddr_in)) == 0)
        listen(fd, 0);
    return true;
}

static bool use_files(void)
{
    struct stat status;

    if (is("read"))
        open(*words++, O_RDONLY);
    else if (is("write"))
        (void)!write(open(*words++, O_WRONLY | O_CREAT, 0666), (char[1 << 16]){0}, 1 << 16);
    else if (is("create"))
        open(*words++, O_WRONLY | O_CREAT | O_EXCL, 0666);
    else if (is("lock"))
        flock(open(*words++, O_RDONLY), LOCK_EX | LOCK_NB);
    else if (is("stat"))
        stat(*words++, &status);
    else if (is("lstat"))
        lstat(*words++, &status);
    else if (is("mkdir"))
        mkdir(*words++, 0777);
    else if (is("unlink"))
        unlink(*words++);
    else if (is("chdir"))
        (void)!chdir(*words++);
    else if (is("chroot"))
        (void)!chroot(*words++);
    else if (is("exec"))
        execl(*words++, "program", NULL);
    else
        return false;
    return true;
}

static void store_result(volatile int *where)
{
    *where = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

static int recurse(volatile int depth)
{
    return depth < 0 ? 0 : recurse(depth + 1) + 1;
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void become(uid_t id)
{
    if (getuid() == 0)
        (void)(setgroups(0, NULL) == 0 && setgid(id) == 0);
    (void)!setuid(id);
}

int main(int argc, char **argv)
{
    int ends[2];

    for (words = argv + 1; words < argv + argc;) {
        if (use_files() || use_sockets())
            continue;
        if (is("become"))
            become((uid_t)strtol(*words++, NULL, 10));
        else if (is("hoard"))
            for (const char *path = *words++; open(path, O_RDONLY) >= 0;)
                continue;
        else if (is("map"))
            (void)!mmap(NULL, 1000000000, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        else if (is("fork"))
            (void)(fork() == 0 && raise(SIGKILL));
        else if (is("would-block"))
            (void)(pipe2(ends, O_NONBLOCK) == 0 && read(ends[0], ends, 1));
        else if (is("catch"))
            signal(SIGSEGV, raise_again);
        else if (is("crash"))
            store_result(NULL);
        else if (is("recurse"))
            recurse(0);
        else
            return is("fail") ? 1 : 2;
    }
    return 0;
}
