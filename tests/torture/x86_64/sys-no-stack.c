/* A syscall instruction needs no stack. Makes the marker call with rsp just
 * above somebody else's data, as runtimes with tiny stacks do, then at a guard
 * page, then zero. */
#include "../sys.h"

enum { ROUNDS = 200, FILL = 0xa5 };

static long marker_on_stack(void *stack)
{
    long result = SYS_getppid;
    __asm__ volatile("xchg %%rsp, %1; syscall; xchg %%rsp, %1"
                     : "+a"(result), "+b"(stack)
                     :
                     : "rcx", "r11", "memory");
    return result;
}

int main(void)
{
    char *page = map_guarded(PAGE);
    void *stacks[] = {page + PAGE, page, NULL};
    long parent = getppid();

    memset(page, FILL, PAGE);
    for (int s = 0; s < 3; s++) {
        for (int i = 0; i < ROUNDS; i++)
            CHECK(marker_on_stack(stacks[s]) == parent);
        for (int i = 0; i < PAGE; i++)
            CHECK((unsigned char)page[i] == FILL);
    }
    return expect(1 + 3 * ROUNDS);
}
