// A C++ exception unwinds through nested calls to mark, running destructors
// that call mark. A replaced return address leaves the unwinder stranded.
#include "lib.h"

namespace
{

constexpr long ROUNDS = 30, DEPTH = 3, PLAIN = -1;

struct Thrown {
};

struct Guard {
    ~Guard()
    {
        CHECK(mark(PLAIN) == MARK_OF(PLAIN));
    }
};

long descend(long x)
{
    if (x == PLAIN)
        return 0;
    Guard guard;
    if (x == 1)
        throw Thrown{};
    return mark(x - 1);
}

} // namespace

int main()
{
    long caught = 0;

    probe_set_hook(descend);
    for (long i = 0; i < ROUNDS; i++) {
        try {
            mark(DEPTH);
        } catch (const Thrown &) {
            caught++;
        }
    }
    CHECK(caught == ROUNDS);
    return expect_counted(ROUNDS * 2 * DEPTH);
}
