/* dlopen and dlsym: the library arrives late, and no relocation anywhere
 * refers to mark. */
#include "lib.h"

enum { CALLS = 100 };

int main(void)
{
    void *library = open_sibling("libmark.so", RTLD_LAZY);
    CHECK(library);
    long_fn call = (long_fn)dlsym(library, "mark");
    long (*count)(void) = (long (*)(void))dlsym(library, "probe_calls");
    CHECK(call && count);

    for (long i = 0; i < CALLS; i++)
        CHECK(call(i) == MARK_OF(i));
    CHECK(count() == CALLS);
    return expect(CALLS);
}
