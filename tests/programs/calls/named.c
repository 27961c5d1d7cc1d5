/* Makes calls whose names, arguments and results the tests know. Build it with -fno-builtin. */
#include "scene.h"
#include <dlfcn.h>
#include <math.h>

TRACED int own_leaf(int number)
{
    return number + 1;
}

TRACED int own_branch(int number)
{
    return own_leaf(number) * 2;
}

static void own(void)
{
    CHECK(own_branch(1) == 4 && own_leaf(7) == 8);
}

static void copies(void)
{
    char text[8];

    memcpy(text, "abc", 4);
    memmove(text + 1, text, 4);
    CHECK(strlen(text) == 4);
}

static void failures(void)
{
    CHECK(!fopen("/missing", "r") && close(-1) == -1);
}

static void *fail_in_thread(void *unused)
{
    CHECK(chdir("/dev/null") == -1);
    return NULL;
}

static void thread_failure(void)
{
    errno = EDOM;
    join_thread(start_thread(fail_in_thread, NULL));
}

static void floats(void)
{
    CHECK(pow(1.5, 2) == 2.25 && ldexp(0.75, 3) == 6 && powf(0.5F, 2) == 0.25F);
    CHECK(strtod("-2.5", NULL) == -2.5);
}

static void formats(void)
{
    char text[200];

    snprintf(text, sizeof text, "%d %s %c %#x %lld %.2s", -1, "two", '3', 4, -5000000000LL, "six");
    snprintf(text, sizeof text, "%g%g%g%g%g%g%g%g%d%g%d%d%d%g", .5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5,
             7.5, 1, 8.5, 2, 3, 4, 9.5);
    snprintf(text, sizeof text, "%*d%% %hhd %zu", 3, 7, (char)255, (size_t)8);
    snprintf(text, sizeof text, "%d %Lg %d", 1, 2.0L, 3);
    snprintf(text, sizeof text, "%2$s %1$d", 1, "two");
}

/* Without PIE, taking its address makes the program's stub the one that libc calls too. */
static void allocation(void)
{
    void *(*volatile allocate)(size_t) = malloc;

    free(allocate(11));
    free(realpath("/", NULL));
    fclose(fopen("/dev/null", "r"));
}

static void *load_and_call(void *unused)
{
    void *library = dlopen("libz.so.1", RTLD_NOW);

    CHECK(library);
    const char *(*version)(void) = dlsym(library, "zlibVersion");
    CHECK(version() && dlclose(library) == 0);
    return NULL;
}

static void reloads(void)
{
    const char *rounds = getenv("ROUNDS");

    CHECK(rounds);
    for (long i = strtol(rounds, NULL, 10); i > 0; i--)
        join_thread(start_thread(load_and_call, NULL));
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        {"own", own},           {"copies", copies},
        {"failures", failures}, {"thread", thread_failure},
        {"floats", floats},     {"formats", formats},
        {"reloads", reloads},   {"allocation", allocation},
        {NULL, NULL},
    };

    return play(scenes, argc, argv);
}
