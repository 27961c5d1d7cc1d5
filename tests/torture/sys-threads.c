/* Thread storm: threads start threads at once, so the first stop of a new
 * thread often arrives before its creator's clone event. */
#include "sys.h"

enum { WAVES = 4, BRANCHES = 8, LEAVES = 7, EACH = 10 };

static void *leaf(void *arg)
{
    markers(EACH);
    return arg;
}

static void *branch(void *arg)
{
    pthread_t leaves[LEAVES];

    for (int i = 0; i < LEAVES; i++)
        leaves[i] = start_thread(leaf, &leaves[i]);
    markers(EACH);
    for (int i = 0; i < LEAVES; i++)
        CHECK(join_thread(leaves[i]) == &leaves[i]);
    return arg;
}

int main(void)
{
    pthread_t branches[BRANCHES];

    for (int wave = 0; wave < WAVES; wave++) {
        for (int i = 0; i < BRANCHES; i++)
            branches[i] = start_thread(branch, NULL);
        for (int i = 0; i < BRANCHES; i++)
            join_thread(branches[i]);
    }
    return expect(WAVES * BRANCHES * (1 + LEAVES) * EACH);
}
