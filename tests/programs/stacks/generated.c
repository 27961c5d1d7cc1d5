/* Spins in code that it has generated, having prepared its perf map as it is told:
 *   plain     the map names the code
 *   link      the map is a symbolic link to a file that does
 *   twin      the map is a second name of such a file
 *   fifo      the map is a FIFO
 *   long      then comes a line of 100 KB, whose end reads as another entry for the code
 *   huge      the map names the code, and then goes on for a terabyte */
#include "../../torture/check.h"

#include <stdbool.h>
#include <sys/stat.h>

typedef void spinner(volatile long *rounds);

__attribute__((noinline, section("spinning"))) static void spin(volatile long *rounds)
{
    while (*rounds > 0)
        --*rounds;
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
extern const char __start_spinning[], __stop_spinning[];

static spinner *generate(void)
{
    char *code =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(code != MAP_FAILED);
    spin(&(long){1});
    memcpy(code, __start_spinning, (size_t)(__stop_spinning - __start_spinning));
    __builtin___clear_cache(code, code + PAGE);
    return (spinner *)code;
}

static void prepare_map(const char *kind, uintptr_t code)
{
    bool is_indirect = strcmp(kind, "link") == 0 || strcmp(kind, "twin") == 0;
    char path[64];

    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    if (strcmp(kind, "fifo") == 0) {
        CHECK(mkfifo(path, 0600) == 0);
        return;
    }

    int map = creat(is_indirect ? "/tmp/other" : path, 0600);
    CHECK(map >= 0);
    dprintf(map, "%zx 100 generated\n", code);
    if (strcmp(kind, "long") == 0)
        dprintf(map, "1 1 %100000zx 100 misread\n", code);
    if (is_indirect)
        CHECK((*kind == 'l' ? symlink : link)("/tmp/other", path) == 0);
    if (strcmp(kind, "huge") == 0)
        CHECK(ftruncate(map, (off_t)1 << 40) == 0);
}

int main(int argc, char **argv)
{
    spinner *code = generate();

    CHECK(argc == 2);
    prepare_map(argv[1], (uintptr_t)code);
    while (clock() < CLOCKS_PER_SEC / 10)
        code(&(long){1000000});
    return 0;
}
