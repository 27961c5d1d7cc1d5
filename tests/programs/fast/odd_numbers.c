/* Makes syscalls that do not exist, from a place that is hot. */
#include "../../torture/sys.h"

enum { ROUNDS = 100, EACH = 20 };

int main(void)
{
    static const long numbers[] = {-1, -2, -ENOSYS, 511, 512, 0x7fffffff, 0x80000000, 0xffffffff};

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
            markers(EACH);
            CHECK(syscall(numbers[i]) == -1 && errno == ENOSYS);
        }
    }
    return expect(ROUNDS * EACH * (sizeof numbers / sizeof *numbers));
}
