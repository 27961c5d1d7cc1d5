/* C++ functions whose signatures come from DWARF. */
#define TRACED __attribute__((noinline))
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

static volatile int seven = 7;

namespace t_space
{

enum class Mode : unsigned char { quiet, loud = 200 };

/* Small, but its destructor has it returned in memory. */
class Handle
{
    int fd;

  public:
    explicit Handle(int number) : fd(number)
    {
    }
    ~Handle()
    {
        USE(fd);
    }
};

class Counter
{
    int total;

  public:
    TRACED explicit Counter(int start) : total(start)
    {
        USE(this);
    }
    int add(int amount, Mode mode);
    static int twice(int number);
    Handle open(int number);
};

TRACED int Counter::add(int amount, Mode mode)
{
    USE(mode);
    return total += amount;
}

TRACED int Counter::twice(int number)
{
    return 2 * number;
}

TRACED Handle Counter::open(int number)
{
    USE(this);
    return Handle{number};
}

TRACED void refer(const char &letter, int number)
{
    USE(&letter);
    USE(number);
}

template <typename... Numbers> TRACED int sum(Numbers... numbers)
{
    return (numbers + ...);
}

template int sum(int, short);

} // namespace t_space

int main()
{
    t_space::Counter counter(seven);

    USE(counter.add(seven + 1, t_space::Mode::loud));
    USE(t_space::Counter::twice(seven));
    counter.open(seven);
    t_space::refer('x', seven);
    USE(t_space::sum(int{seven}, short{2}));
}
