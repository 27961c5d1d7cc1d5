// Spends its time in functions whose names need demangling, and escaping.
#include <ctime>

namespace shop
{

template <typename Item> struct Basket {
    __attribute__((always_inline)) static void weigh()
    {
        for (long i = 0; i < 1000000; i++)
            __asm__ volatile("" : "+r"(i));
    }

    __attribute__((noinline)) bool operator&(int milliseconds) const
    {
        while (std::clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
            weigh();
        return true;
    }
};

} // namespace shop

template struct shop::Basket<const char *>;

int main(int argc, char **)
{
    return shop::Basket<const char *>() & (100 + argc) ? 0 : 1;
}
