/* Functions that are not called as their declarations suggest. Each argument has a value of its
 * own: first is 101, second is 202, and third is 303. */
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

#if defined __i386__
#define FOREIGN __attribute__((regparm(3)))
#elif defined __x86_64__
#define FOREIGN __attribute__((ms_abi))
#else
#define FOREIGN
#endif

struct pair {
    double real;
    long whole;
};

static volatile int first_value = 101, second_value = 202, third_value = 303;

__attribute__((noinline)) static int t_unused(int first, int second, int third)
{
    (void)first;
    USE(second);
    USE(third);
    return second;
}

__attribute__((noinline)) static void t_constant(int first, int second, int third)
{
    USE(first + second);
    USE(third);
}

__attribute__((noinline)) static void t_local(int first, int second, int third)
{
    USE(first);
    USE(second);
    USE(third);
}

__attribute__((noinline)) FOREIGN void t_foreign(int first, int second, int third)
{
    USE(first);
    USE(second);
    USE(third);
}

__attribute__((noinline)) void t_by_value(int first, struct pair pair, int third)
{
    USE(first);
    USE(pair.whole + (long)pair.real);
    USE(third);
}

__attribute__((noinline)) void t_assigned(int first, int second, int third)
{
    first = second;
    USE(first);
    USE(third);
}

int main(void)
{
    for (int i = 0; i < first_value / 50; i++) {
        t_unused(first_value, second_value, third_value);
        t_constant(101, second_value, third_value);
        t_local(first_value, second_value, third_value);
        t_foreign(first_value, second_value, third_value);
        t_by_value(first_value, (struct pair){first_value, second_value}, third_value);
        t_assigned(first_value, second_value, third_value);
    }
    return 0;
}
