/* Generated code: a syscall instruction that appears after start-up, straddles
 * a page boundary, ends a mapping, is edited in place, is copied elsewhere after
 * running, and is reached through a shared mapping written via an alias. */
#include "../sys.h"

enum { EACH = 100, NUMBER_AT = 1, SYSCALL_AT = 5, SIZE = 2 * PAGE };

/* mov $SYS_getppid, %eax; syscall; ret */
static const unsigned char stub[] = {0xb8, SYS_getppid, 0, 0, 0, 0x0f, 0x05, 0xc3};

static void run(char *code, long result)
{
    for (int i = 0; i < EACH; i++)
        CHECK(((long (*)(void))code)() == result);
}

static void store(char *area, size_t offset, const void *bytes, size_t size)
{
    CHECK(mprotect(area, SIZE, PROT_READ | PROT_WRITE) == 0);
    memcpy(area + offset, bytes, size);
    CHECK(mprotect(area, SIZE, PROT_READ | PROT_EXEC) == 0);
}

int main(void)
{
    const size_t offsets[] = {0, PAGE - SYSCALL_AT - 1, SIZE - sizeof stub};
    const unsigned char other_number = SYS_getpid;
    long parent = getppid();
    char *area = map_guarded(SIZE), *copy = map_guarded(SIZE);

    for (int i = 0; i < 3; i++) {
        store(area, offsets[i], stub, sizeof stub);
        run(area + offsets[i], parent);
        store(copy, 0, area + offsets[i], sizeof stub);
        run(copy, parent);
        store(area, offsets[i] + NUMBER_AT, &other_number, 1);
        run(area + offsets[i], getpid());
    }

    int fd = memfd_create("jit", 0);
    CHECK(fd >= 0 && ftruncate(fd, PAGE) == 0);
    char *alias = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    CHECK(alias != MAP_FAILED);
    CHECK(mmap(area, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, fd, 0) == area);
    memcpy(alias, stub, sizeof stub);
    run(area, parent);
    CHECK(memcmp(alias, stub, sizeof stub) == 0);
    return expect(1 + 7 * EACH);
}
