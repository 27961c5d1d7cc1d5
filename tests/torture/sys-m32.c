/* 32-bit process: i386 call numbers and registers, entered through the vDSO. */
#include "sys-basic.h"

int main(void)
{
    return basic_workload();
}
