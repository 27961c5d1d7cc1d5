/* Plays the script on standard input as probes, which never reach the kernel.
 * FIRST_CALL in the environment says how many calls to pass over. */
#include "../probes/probe.h"
#include "script.h"

#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void map_slots(void)
{
    for (uintptr_t slot = 0; slot < SLOT_COUNT; slot++)
        if (mmap((void *)(SLOTS_ADDRESS + slot * SLOT_STRIDE), SLOT_ROOM, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED)
            err(1, "cannot map the slots");
}

static const char *map_script(size_t *size)
{
    *size = (size_t)lseek(STDIN_FILENO, 0, SEEK_END);

    const char *script = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    if (script == MAP_FAILED)
        err(1, "cannot map the script");
    return script;
}

/* So that -y shows the same in every run. */
static void open_descriptors(void)
{
    static const char *const paths[] = {"/dev/null", "/dev/zero", "/dev/full", "/", "/etc/passwd"};

    closefrom(0);
    for (size_t i = 0; i < COUNT(paths); i++)
        if (open(paths[i], O_RDONLY) < 0)
            err(1, "%s", paths[i]);
}

enum action { SKIP, WRITE, ERASE };

/* Returns what follows the blocks. */
static const char *apply_blocks(const char *at, uint32_t count, enum action action)
{
    while (count-- > 0) {
        struct script_block block;
        memcpy(&block, at, sizeof block);
        at += sizeof block;

        void *memory = (void *)(uintptr_t)block.address;
        if (action == ERASE)
            memset(memory, 0, block.size);
        else if (action == WRITE && block.at_exit)
            during_next_probe(memory, at, block.size);
        else if (action == WRITE)
            memcpy(memory, at, block.size);
        at += block.size;
    }
    return at;
}

static const char *play(const char *at, bool skipped)
{
    struct script_call call;

    memcpy(&call, at, sizeof call);
    at += sizeof call;
    if (skipped)
        return apply_blocks(at, call.block_count, SKIP);

    const uint64_t *words = call.arguments;
    apply_blocks(at, call.block_count, WRITE);
    PROBE(call.result, call.number, words[0], words[1], words[2], words[3], words[4], words[5]);
    return apply_blocks(at, call.block_count, ERASE);
}

void probes(void)
{
    long first = strtol(getenv("FIRST_CALL") ?: "0", NULL, 10);
    size_t size;

    map_slots();
    const char *script = map_script(&size);
    open_descriptors();

    PROBE(0, SYS_close, SCRIPT_MARKER);
    for (const char *at = script; at < script + size; first--)
        at = play(at, first > 0);
    PROBE(0, SYS_close, SCRIPT_MARKER);
}
