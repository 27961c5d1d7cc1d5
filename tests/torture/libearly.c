/* Calls mark once before the program's entry point and once after its
 * destructors. */
#include "lib.h"

__attribute__((constructor)) static void first(void)
{
    marks(1);
}

__attribute__((destructor)) static void last(void)
{
    marks(1);
}
