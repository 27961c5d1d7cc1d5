/* Tail calls: mark is entered by a jump, from the program, from another library,
 * and from a callback that libmark itself jumped to, so that two traced calls
 * share one return address and one stack pointer. */
#include "lib.h"

enum { ROUNDS = 40 };

long jump_there(long x);

__asm__(".text\n"
        "jump_there: " JUMP_TO("mark"));

int main(void)
{
    for (long i = 0; i < ROUNDS; i++) {
        CHECK(jump_there(i) == MARK_OF(i));
        CHECK(relay_tail(i) == MARK_OF(i));
        CHECK(probe_tail(i, jump_there) == MARK_OF(i));
    }
    probe_count_down(&(long){ROUNDS});
    return expect_counted(3 * ROUNDS);
}
