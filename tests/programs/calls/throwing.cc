// Leaves calls by exceptions, and has names to demangle.
#include "scene.h"

static volatile int always = 1;

TRACED void t_leaf()
{
    syscall(SYS_getppid);
    STAY();
}

TRACED void t_throw()
{
    if (always)
        throw 1;
}

TRACED void t_tail()
{
    t_throw();
}

[[noreturn]] TRACED void t_fatal()
{
    throw 2;
}

struct guard {
    ~guard()
    {
        t_leaf();
    }
};

TRACED void t_guarded()
{
    guard on_the_way_out;
    t_fatal();
}

template <void function()> static void catch_twice()
{
    for (int i = 0; i < 2 * always; i++) {
        try {
            function();
        } catch (int) {
        }
    }
    t_leaf();
    STAY();
}

namespace shapes
{
struct square {
    __attribute__((noinline)) int operator[](int index)
    {
        return index + always;
    }
};

TRACED int area(int side)
{
    return side * side;
}

TRACED int area(int width, int height)
{
    return width * height;
}
} // namespace shapes

static void names()
{
    CHECK(shapes::area(2) + shapes::area(2, 3) + shapes::square()[always] == 12);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {{"tail", catch_twice<t_tail>},
                                   {"noreturn", catch_twice<t_guarded>},
                                   {"names", names},
                                   {nullptr, nullptr}};

    return play(scenes, argc, argv);
}
