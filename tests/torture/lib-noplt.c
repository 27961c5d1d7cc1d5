/* -fno-plt: calls go through a GLOB_DAT slot; there is no PLT entry or JUMP_SLOT. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
