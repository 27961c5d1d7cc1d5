/* dlclose and reopen of a plugin that pulls in libmark. Both come back at the
 * same address or a new one, and data mapped over the old address of mark must
 * not be written to. */
#include "lib.h"

enum { ROUNDS = 10, EACH = 10 };

int main(void)
{
    static const char zeroes[PAGE];
    char *squatters[ROUNDS];
    int squatting = 0;

    for (int round = 0; round < ROUNDS; round++) {
        void *plugin = open_sibling("librelay.so", round % 2 ? RTLD_NOW : RTLD_LAZY);
        CHECK(plugin);
        long_fn call = (long_fn)dlsym(plugin, "relay");
        long (*count)(void) = (long (*)(void))dlsym(plugin, "probe_calls");
        uintptr_t old_page = (uintptr_t)dlsym(plugin, "mark") & -PAGE;
        CHECK(call && count && old_page);
        for (long i = 0; i < EACH; i++)
            CHECK(call(i) == MARK_OF(i) + 1);
        CHECK(count() == EACH && dlclose(plugin) == 0);
        CHECK(!open_sibling("libmark.so", RTLD_LAZY | RTLD_NOLOAD));

        if (round % 3 == 2) {
            squatters[squatting] = mmap((void *)old_page, PAGE, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            CHECK(squatters[squatting++] != MAP_FAILED);
        }
    }
    for (int i = 0; i < squatting; i++)
        CHECK(memcmp(squatters[i], zeroes, PAGE) == 0);
    return expect(ROUNDS * EACH);
}
