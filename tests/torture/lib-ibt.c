/* -fcf-protection and -z ibtplt: calls land in .plt.sec, lazy stubs stay in .plt. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
