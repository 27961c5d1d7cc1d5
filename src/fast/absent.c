/* For CPUs that have no agent. */
#include "fast/fast.h"

struct error *fast_new(const struct fast_options *options UNUSED, struct bypass **bypass)
{
    *bypass = NULL;
    return error_new("it needs x86_64");
}

void fast_free(struct bypass *bypass UNUSED)
{
}

int fast_create_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    return pthread_create(thread, NULL, run, argument);
}

struct fast_counts fast_count(const struct bypass *bypass UNUSED)
{
    return (struct fast_counts){0};
}
