/* Non-PIE program that takes the address of mark: its PLT entry becomes the
 * function's address everywhere, so a call from another library passes through
 * two GOT slots and must still be counted once. */
#include "lib.h"

enum { EACH = 50 };

int main(void)
{
    long_fn volatile pointer = mark;

    CHECK(pointer == relay_address());
    marks(EACH);
    for (long i = 0; i < EACH; i++) {
        CHECK(pointer(i) == MARK_OF(i));
        CHECK(relay(i) == MARK_OF(i) + 1);
    }
    return expect_counted(3 * EACH);
}
