/* corrupt FILE SEED OFFSET SIZE: overwrites a few bytes within that part of the file. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const unsigned char extremes[] = {0, 1, 0x7f, 0x80, 0xff};
    int fd = open(argv[1], O_WRONLY);
    long offset = strtol(argv[3], NULL, 0), size = strtol(argv[4], NULL, 0);

    srand48(strtol(argv[2], NULL, 0));
    for (long count = 1 + lrand48() % 16; count > 0; count--) {
        unsigned char byte = lrand48() % 2 ? extremes[lrand48() % sizeof extremes] : lrand48();
        if (pwrite(fd, &byte, 1, offset + lrand48() % size) != 1)
            return 1;
    }
    return 0;
}
