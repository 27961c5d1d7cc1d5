/* The traced library. MARK_IFUNC and MARK_VERSIONED select how mark is exported. */
#include "mark.h"
#include <stdarg.h>

static _Atomic long calls;
static long_fn hook;

static inline __attribute__((always_inline)) long body(long x)
{
    calls++;
    return MARK_OF(x) + (hook ? hook(x) : 0);
}

#if defined MARK_IFUNC
static long chosen(long x)
{
    return body(x);
}

__attribute__((used)) static long_fn choose(void)
{
    return chosen;
}

long mark(long x) __attribute__((ifunc("choose")));
#elif defined MARK_VERSIONED
long old_version(long x)
{
    return -body(x);
}

long new_version(long x)
{
    return body(x);
}

__asm__(".symver old_version, mark@MARK_1\n"
        ".symver new_version, mark@@MARK_2\n");
#else
long mark(long x)
{
    return body(x);
}
#endif

void probe_set_hook(long_fn fn)
{
    hook = fn;
}

long probe_calls(void)
{
    return calls;
}

long probe_tail(long x, long_fn fn)
{
    return fn(x);
}

void probe_count_down(volatile long *counter)
{
    while (--*counter > 0)
        continue;
}

void *probe_return_address(void)
{
    return __builtin_return_address(0);
}

#ifdef __LP64__
long probe_longs(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

double probe_doubles(double a, double b, double c, double d, double e, double f, double g, double h,
                     float i)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i;
}

double probe_varargs(int count, ...)
{
    va_list args;
    double sum = 0;

    va_start(args, count);
    for (int i = 1; i <= count; i++)
        sum += i * va_arg(args, double);
    va_end(args);
    return sum;
}

long double probe_halve(long double x)
{
    return x / 2;
}

__int128_t probe_negate(__int128_t x)
{
    return -x;
}

struct pair probe_double_pair(struct pair p)
{
    return (struct pair){2 * p.whole, 2 * p.part};
}

struct wide probe_reverse(struct wide w)
{
    return (struct wide){{w.v[5], w.v[4], w.v[3], w.v[2], w.v[1], w.v[0]}};
}
#endif

#ifdef __x86_64__
__attribute__((target("avx"))) quad probe_add_quads(quad a, quad b)
{
    return a + b;
}
#endif
