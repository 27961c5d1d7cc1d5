/* int 0x80 from 64-bit code uses the i386 table, call by call. Each table's
 * marker number is also used in the other, where it means something else and
 * must not be counted. Without i386 emulation only the native calls are made. */
#include "../sys.h"

enum { I386_GETPID = 20, I386_GETPPID = 64, I386_IOPL = 110, BAD_LEVEL = 99 };
enum { ROUNDS = 100, IOPL_DECOYS = 7, SEMGET_DECOYS = 13 };

static int int80(long nr, long arg)
{
    __asm__ volatile("int $0x80" : "+a"(nr) : "b"(arg) : "r8", "r9", "r10", "r11", "memory");
    return nr;
}

static int have_int80(void)
{
    int status;
    pid_t pid = fork_child();

    if (pid == 0)
        _exit(int80(I386_GETPID, 0) != getpid());
    CHECK(waitpid(pid, &status, 0) == pid);
    return status == 0;
}

int main(void)
{
    if (!have_int80()) {
        dprintf(2, "int 0x80 is unavailable; running without\n");
        markers(ROUNDS);
        return expect(ROUNDS);
    }
    for (int i = 0; i < ROUNDS; i++)
        CHECK(int80(I386_GETPPID, 0) == raw_marker());
    for (int i = 0; i < IOPL_DECOYS; i++)
        CHECK(int80(I386_IOPL, BAD_LEVEL) < 0);
    for (int i = 0; i < SEMGET_DECOYS; i++)
        CHECK(syscall(SYS_semget, 0, -1, 0) == -1);
    return expect(2 * ROUNDS);
}
