/* The script that `generate` writes and `play` plays: calls, each followed by its blocks of memory,
 * each followed by its bytes. The layout is the same for every ABI. */
#ifndef DIFFERENTIAL_SCRIPT_H
#define DIFFERENTIAL_SCRIPT_H

#include <stdint.h>

/* Memory is a row of slots. Each is SLOT_ROOM bytes of zeros and then an unreadable page. */
enum {
    SLOTS_ADDRESS = 0x20000000,
    SLOT_COUNT = 96,
    SLOT_ROOM = 0x2000,
    SLOT_STRIDE = 0x3000,
};

/* What the probe harness can write while a call is in progress. */
enum { MAX_EXIT_BLOCKS = 8, MAX_EXIT_BLOCK_SIZE = 4096 };

/* The player closes this descriptor before the first call and after the last. */
enum { SCRIPT_MARKER = -7778 };

struct script_call {
    uint64_t arguments[6];
    int64_t result;
    uint32_t number;
    uint32_t block_count;
};

struct script_block {
    uint32_t address, size;
    uint32_t at_exit; /* written during the call, as the kernel would */
};

#endif
