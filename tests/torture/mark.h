/* Interface of libmark.so and librelay.so. Only entries into mark are counted;
 * libmark never calls mark itself. */
#ifndef MARK_H
#define MARK_H

#ifdef __cplusplus
extern "C" {
#endif

typedef long (*long_fn)(long);

#define MARK_OF(x) (3 * (x) + 1)

/* Returns MARK_OF(x), plus hook(x) when a hook is set. */
long mark(long x);

void probe_set_hook(long_fn fn);
long probe_calls(void);                        /* entries into mark in this address space */
long probe_tail(long x, long_fn fn);           /* jumps to fn(x) */
void probe_count_down(volatile long *counter); /* its first instruction heads a loop */
void *probe_return_address(void);

#ifdef __LP64__
struct pair {
    long whole;
    double part;
};
struct wide {
    long v[6];
};

/* The sums weight the i-th argument by i, so that a swap shows. */
long probe_longs(long a, long b, long c, long d, long e, long f, long g, long h);
double probe_doubles(double a, double b, double c, double d, double e, double f, double g, double h,
                     float i);
double probe_varargs(int count, ...);
long double probe_halve(long double x);
__int128_t probe_negate(__int128_t x);
struct pair probe_double_pair(struct pair p);
struct wide probe_reverse(struct wide w);
#endif

#ifdef __x86_64__
typedef double quad __attribute__((vector_size(32)));
__attribute__((target("avx"))) quad probe_add_quads(quad a, quad b);
#endif

long relay(long x);      /* mark(x) + 1 */
long relay_tail(long x); /* jumps to mark(x) */
long_fn relay_address(void);

#ifdef __cplusplus
}
#endif

#endif
