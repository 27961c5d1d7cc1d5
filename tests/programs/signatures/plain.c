/* Functions whose signatures come from DWARF or from a user's file. */
#include <stdbool.h>
#include <stddef.h>

#ifdef __clang__
#define TRACED __attribute__((noinline))
#else
#define TRACED __attribute__((noipa))
#endif

/* Keeps an argument alive. */
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

enum color { RED, GREEN = 5, INVISIBLE = -1 };

struct point {
    int x;
    short y;
    const char *label;
};

struct large {
    long words[5];
};

struct node {
    int value;
    struct node *next;
};

struct list {
    unsigned count;
    int items[3];
};

TRACED long t_integers(signed char tiny, unsigned short small, int medium, unsigned long long huge)
{
    USE(huge);
    return tiny + small + medium;
}

TRACED bool t_named(bool flag, char letter, enum color color)
{
    return flag && letter && color;
}

TRACED double t_floats(float narrow, int between, double wide)
{
    return narrow + between + wide;
}

TRACED const char *t_strings(const char *text, char *buffer, void *nothing)
{
    USE(nothing);
    __builtin_strcpy(buffer, "out");
    return text + 1;
}

TRACED int t_many(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j)
{
    return a + b + c + d + e + f + g + h + i + j;
}

TRACED void t_pointer(const struct point *point)
{
    USE(point);
}

TRACED int t_variadic(const char *format, ...)
{
    return *format;
}

TRACED void t_nothing(void)
{
    USE(0);
}

TRACED struct large t_returns_large(int first)
{
    return (struct large){{first}};
}

TRACED long t_takes_large(int before, struct large large, int after)
{
    return before + large.words[4] + after;
}

TRACED long double t_long_double(int before, long double number)
{
    return before + number;
}

TRACED int t_buffers(const char *bytes, int size, int *total)
{
    USE(bytes);
    *total = 2 * size;
    return 2;
}

TRACED void t_arrays(const int *numbers, int count, const struct list *list)
{
    USE(numbers);
    USE(count);
    USE(list);
}

TRACED void t_linked(const struct node *node)
{
    USE(node);
}

int main(void)
{
    static const struct list list = {2, {7, 8, 9}};
    struct node last = {2, NULL};
    char buffer[8] = "in";
    int total = 1;

    USE(t_integers(-1, 65535, -70000, 0x123456789abcdef0));
    USE(t_named(true, 'q', INVISIBLE));
    USE(t_floats(1.5F, 2, 0.25) > 0);
    USE(t_strings("text", buffer, NULL));
    USE(t_many(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    t_pointer(&(struct point){3, -4, "here"});
    USE(t_variadic("%d %s", 42, "more"));
    t_nothing();
    USE(t_returns_large(11).words[0]);
    USE(t_takes_large(1, (struct large){{2, 3, 4, 5, 6}}, 7));
    USE(t_long_double(1, 2) > 0);
    USE(t_buffers("a\0bc", 3, &total));
    t_arrays(list.items, 3, &list);
    t_linked(&(struct node){1, &last});
    return 0;
}
