/* Built in several ways, this is the seed of the targets that read ELF files. */
#include <stdbool.h>

enum shade { DARK = -1, LIGHT };

typedef struct point {
    short x, y;
    enum shade shade;
    unsigned flag : 1;
    const char *name;
} point;

struct pair {
    int first, second;
};

extern long imported(long number, ...);
extern __thread int thread_variable;

long counter = 1;

static inline long inlined(long number)
{
    return imported(number) + imported(counter) + thread_variable;
}

static __attribute__((noinline)) long hidden(long unused, char letter, bool is_set)
{
    (void)unused;
    return is_set ? inlined(letter) : 0;
}

long takes_scalars(enum shade shade, double wide, const char *text, ...)
{
    return hidden(1, *text, shade) + (long)wide;
}

float takes_structs(const point *where, struct pair pair, point whole)
{
    return (float)inlined(where->x + pair.second + whole.y);
}

long mangled(int size) __asm__("_ZN5space4listIiE4growEPKcm");

/* Its unwind table has expressions. */
long mangled(int size)
{
    char aligned[64] __attribute__((aligned(64)));
    char sized[size];

    return imported(size, aligned, sized);
}

void *resolve(void) __asm__("resolve");

void *resolve(void)
{
    return (void *)mangled;
}

long chosen(int size) __attribute__((ifunc("resolve")));
