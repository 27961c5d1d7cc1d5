/* Static PIE: an ET_DYN file without PT_INTERP that relocates itself. */
#include "sys-basic.h"

int main(void)
{
    return basic_workload();
}
