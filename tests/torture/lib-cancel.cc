// A thread is cancelled inside mark. The forced unwind passes no throw or catch
// that a tracer could intercept, and must still reach the destructor above.
#include "lib.h"

namespace
{

constexpr long ROUNDS = 10, BLOCK = -1, EACH = 4;

long destroyed;

struct Guard {
    ~Guard()
    {
        marks(EACH);
        destroyed++;
    }
};

long maybe_block(long x)
{
    while (x == BLOCK)
        pause();
    return 0;
}

void *blocked(void *arg)
{
    Guard guard;
    mark(BLOCK);
    return arg;
}

} // namespace

int main()
{
    probe_set_hook(maybe_block);
    for (long round = 1; round <= ROUNDS; round++) {
        pthread_t thread = start_thread(blocked, nullptr);
        usleep(2000);
        CHECK(pthread_cancel(thread) == 0);
        CHECK(join_thread(thread) == PTHREAD_CANCELED && destroyed == round);
    }
    return expect_counted(ROUNDS * (1 + EACH));
}
