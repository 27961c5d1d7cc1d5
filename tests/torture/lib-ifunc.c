/* mark is an ifunc: its symbol value is the resolver, which is not a call to
 * mark, and the code that runs has no dynamic symbol. */
#include "lib-basic.h"

int main(void)
{
    return basic_workload();
}
