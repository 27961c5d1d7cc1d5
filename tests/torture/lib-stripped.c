/* Neither program nor library has section headers: only PT_DYNAMIC finds symbols. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
