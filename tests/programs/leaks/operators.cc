// operators ROUNDS: loses an object, an array and an aligned object so many times, and keeps a
// vector.
#include <cstdlib>
#include <new>
#include <vector>

namespace shop
{

struct order {
    char text[72] = {};
};

struct alignas(128) line {
    char text[128] = {};
};

std::vector<long> *ledger;

__attribute__((noinline)) void lose_objects()
{
    new order;
    new (std::nothrow) char[333]();
    new line;
}

__attribute__((noinline)) void give_back()
{
    delete new order;
    delete[] new order[3];
    delete new line;
}

__attribute__((noinline)) void keep_ledger()
{
    ledger = new std::vector<long>(1000);
}

__attribute__((noinline)) void scrub_stack()
{
    volatile char room[16 << 10];

    for (volatile char &byte : room)
        byte = 0;
}

} // namespace shop

int main(int count, char **arguments)
{
    shop::keep_ledger();
    for (int i = 0; count > 1 && i < std::strtol(arguments[1], nullptr, 10); i++) {
        shop::give_back();
        shop::lose_objects();
    }
    shop::scrub_stack();
}
