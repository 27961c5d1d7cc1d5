/* Every way of passing a value must survive: stack arguments, xmm and ymm
 * registers, al for varargs, x87, rax:rdx, and structs in registers and memory.
 * Most telling when the whole of libmark is traced. */
#include "lib.h"

enum { ROUNDS = 20 };

#ifdef __x86_64__
__attribute__((target("avx"))) static void check_quads(double x)
{
    quad sum = probe_add_quads((quad){x, 2, 3, 4}, (quad){10, 20, 30, x});
    CHECK(sum[0] == x + 10 && sum[1] == 22 && sum[2] == 33 && sum[3] == x + 4);
}
#endif

int main(void)
{
    for (long i = 0; i < ROUNDS; i++) {
        double x = i + 0.5;
        __int128_t big = (__int128_t)(i + 1) << 80 | 5;

        marks(1);
        CHECK(probe_longs(i, 2, 3, 4, 5, 6, 7, 8) == i + 203);
        CHECK(probe_doubles(x, 2, 3, 4, 5, 6, 7, 8, 9) == x + 284);
        CHECK(probe_varargs(10, x, 2., 3., 4., 5., 6., 7., 8., 9., 10.) == x + 384);
        CHECK(probe_halve(x) == x / 2);
        CHECK(probe_negate(big) == -big);

        struct pair pair = probe_double_pair((struct pair){i, x});
        CHECK(pair.whole == 2 * i && pair.part == 2 * x);

        struct wide wide = probe_reverse((struct wide){{i, 1, 2, 3, 4, 5}});
        CHECK(wide.v[0] == 5 && wide.v[2] == 3 && wide.v[5] == i);

#ifdef __x86_64__
        if (__builtin_cpu_supports("avx"))
            check_quads(x);
#endif
    }
    return expect_counted(ROUNDS);
}
