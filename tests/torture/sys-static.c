/* Static non-PIE binary: no dynamic loader, no GOT, code at a low fixed address. */
#include "sys-basic.h"

int main(void)
{
    return basic_workload();
}
