/* Puts other code, and then data, where the hot functions of a plugin were. */
#include "../../torture/sys.h"
#include <dlfcn.h>

enum { EACH = 300, JUMP = 0xe9 };

/* Returns where its code was. */
static unsigned char *use_plugin(const char *name, int sign)
{
    void *plugin = dlopen(name, RTLD_NOW);

    CHECK(plugin != NULL);

    int (*combine)(int, int) = dlsym(plugin, "combine"), (*same)(int) = dlsym(plugin, "same");
    for (int i = 0; i < EACH; i++)
        CHECK(combine(same(i), 1) == i + sign);
    CHECK(dlclose(plugin) == 0);
    return (unsigned char *)((uintptr_t)same & -PAGE);
}

int main(int argc, char **argv)
{
    int status;

    use_plugin(argv[1], 1);

    unsigned char *data = use_plugin(argv[2], -1);
    CHECK(mmap(data, PAGE, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == data);
    memset(data, JUMP, PAGE);
    if (fork() == 0) {
        for (int i = 0; i < PAGE; i++)
            CHECK(data[i] == JUMP);
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    return expect(2 * EACH);
}
