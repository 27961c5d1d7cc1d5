/* 32-bit process: ELF32, REL relocations, stack arguments, an %ebx-relative PLT. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
