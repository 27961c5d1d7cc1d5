/* -z now with full RELRO: the GOT is bound and read-only before main. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
