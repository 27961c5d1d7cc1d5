/* What a syscall does to descriptors: from the roles in its description, and for what those cannot
 * say, from its name. */
#ifndef MODEL_EFFECTS_H
#define MODEL_EFFECTS_H

#include "model/model.h"

enum effect {
    EFFECT_RETURNS_FD = 1 << 0, /* in at least one of its cases */
    EFFECT_STORES_FDS = 1 << 1, /* in memory */
    EFFECT_DUPLICATES = 1 << 2, /* if it returns an fd, that is a copy of its first */
    EFFECT_SENDS_FDS = 1 << 3,
    EFFECT_CLOSES = 1 << 4,
    EFFECT_CLOSES_RANGE = 1 << 5,
    EFFECT_UNSHARES = 1 << 6,
    EFFECT_NAMES_SOCKET = 1 << 7, /* its first */
    EFFECT_TAKES_ADDRESS = 1 << 8,
    EFFECT_CONNECTS = 1 << 9,
    EFFECT_READS_FIRST = 1 << 10,
    EFFECT_READS_SECOND = 1 << 11,
    EFFECT_WRITES_FIRST = 1 << 12,
    EFFECT_WRITES_SECOND = 1 << 13,
    EFFECT_COUNTS_MESSAGES = 1 << 14, /* in its result, and not bytes */

    EFFECTS_OPENING = EFFECT_RETURNS_FD | EFFECT_STORES_FDS,
    EFFECTS_TO_DECODE = EFFECTS_OPENING | EFFECT_SENDS_FDS,
    EFFECTS_ON_TABLE = EFFECTS_TO_DECODE | EFFECT_CLOSES | EFFECT_CLOSES_RANGE | EFFECT_UNSHARES,
    EFFECTS_TRANSFERRING =
        EFFECT_READS_FIRST | EFFECT_READS_SECOND | EFFECT_WRITES_FIRST | EFFECT_WRITES_SECOND,
};

struct call_effect {
    uint16_t effects;
    bool is_known;
    uint8_t fd_count;
    uint8_t fd_registers[MAX_CALL_FILES]; /* of its first fd arguments */
};

struct call_effect call_effect_of(const struct abi *abi, const struct call_desc *desc);

#endif
