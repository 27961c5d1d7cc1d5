// Uses every form of new and delete properly; or commits the error that its argument names.
#include <cstdint>
#include <cstdio>
#include <memory>
#include <new>
#include <string>
#include <thread>
#include <vector>

namespace shop
{

struct Order {
    long id = 1, total = 2;
};

struct alignas(128) Wide {
    char bytes[256];
};

Order *open_order()
{
    return new Order;
}

void close_order(Order *order)
{
    delete order;
}

template <typename T> T look_at(const volatile T *place)
{
    return *place;
}

bool is_aligned(const void *block, std::uintptr_t alignment)
{
    return reinterpret_cast<std::uintptr_t>(block) % alignment == 0;
}

bool refuses(std::size_t size)
{
    try {
        return !is_aligned(new char[size], 1);
    } catch (const std::bad_alloc &) {
        return new (std::nothrow) char[size] == nullptr;
    }
}

bool behave()
{
    auto one = std::make_unique<Wide>();
    auto many = std::make_unique<Wide[]>(3);
    std::unique_ptr<Wide> quiet(new (std::nothrow) Wide);
    std::unique_ptr<Order[]> orders(new (std::nothrow) Order[5]);
    std::vector<std::string> words;

    std::thread([&] { words.assign(100, std::string(100, 'w')); }).join();
    return is_aligned(one.get(), alignof(Wide)) && is_aligned(many.get(), alignof(Wide)) &&
           is_aligned(quiet.get(), alignof(Wide)) && orders[4].total == 2 &&
           words.back().size() == 100 && refuses(std::size_t{1} << 62);
}

void misbehave(const std::string &error)
{
    Order *order = open_order();
    std::vector<int> numbers(4);
    const int *first = numbers.data();

    close_order(order);
    if (error == "double_delete")
        close_order(order);
    if (error == "read_deleted")
        look_at(&order->total);
    if (error == "past_array")
        look_at((new Wide[2])->bytes + 2 * sizeof(Wide));
    numbers.resize(100);
    if (error == "stale_iterator")
        look_at(first);
}

} // namespace shop

int main(int argc, char **argv)
{
    if (argc > 1)
        shop::misbehave(argv[1]);
    else if (!shop::behave())
        return 1;
    std::puts("survived");
}
