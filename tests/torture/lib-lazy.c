/* Lazy binding: the first call runs the resolver, which overwrites the GOT slot. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
