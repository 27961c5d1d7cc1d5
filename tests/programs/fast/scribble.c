/* scribble SEED: writes noise over the ring in which the program's own calls are recorded, and over
 * its head, between calls. */
#include "../../torture/sys.h"
#include "fast/agent/protocol.h"

enum { ROUNDS = 200, EACH = 50 };

static struct lane *find_lane(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[256] = "";

    while (!strstr(line, "memfd:trace"))
        CHECK(fgets(line, sizeof line, maps));
    fclose(maps);
    return (struct lane *)((struct control *)strtoul(line, NULL, 16) + 1);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    srandom((unsigned)strtoul(argv[1], NULL, 10));
    markers(ROUNDS);

    struct lane *lane = find_lane();
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = lane->head;
        for (int i = 0; i < EACH; i++)
            CHECK(access("/", F_OK) == 0);
        if (lane->head > start)
            lane->ring[(start + (uint64_t)random() % (lane->head - start)) % RING_SIZE] =
                (uint8_t)random();
    }
    lane->head += (uint64_t)random() * PIECE_ALIGNMENT;
    markers(EACH);
    puts("ok");
    return 0;
}
