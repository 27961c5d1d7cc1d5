/* Function pointers: the address of mark from the GOT, from initialised data,
 * from another library and from dlsym must all be equal and still be named
 * mark, and calls through each of them count. */
#include "lib.h"

enum { EACH = 25, SOURCES = 4 };

static long_fn volatile from_data = mark;

int main(void)
{
    long_fn volatile pointers[SOURCES] = {mark, from_data, relay_address(),
                                          (long_fn)dlsym(RTLD_DEFAULT, "mark")};
    Dl_info info;

    for (int p = 0; p < SOURCES; p++) {
        CHECK(pointers[p] == pointers[0]);
        for (long i = 0; i < EACH; i++)
            CHECK(pointers[p](i) == MARK_OF(i));
    }
    CHECK(dladdr((void *)pointers[0], &info) && info.dli_sname);
    CHECK(strcmp(info.dli_sname, "mark") == 0);
    return expect_counted(SOURCES * EACH);
}
