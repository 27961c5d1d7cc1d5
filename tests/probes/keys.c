/* Keys and keyrings. */
#include "fill.h"

#include <linux/keyctl.h>

static const char text[] = "abcdef";

static void probe_operation(int operation)
{
    PROBE(3, SYS_keyctl, DIRTY(operation), DIRTY(1), DIRTY(2), DIRTY(3), DIRTY(4));
    PROBE(-EINVAL, SYS_keyctl, operation, -1L, -1L, -1L, -1L);
    PROBE(3, SYS_keyctl, operation, filled(DISTINCT, 12), text, 5);
    PROBE(9, SYS_keyctl, operation, KEY_SPEC_USER_KEYRING, text, strlen(text));
}

void probes(void)
{
    for (int operation = 0; operation <= KEYCTL_PKEY_QUERY; operation++)
        probe_operation(operation);
    probe_operation(KEYCTL_RESTRICT_KEYRING);
    probe_operation(KEYCTL_MOVE);
    probe_operation(KEYCTL_WATCH_KEY);
    probe_operation(99);
    for (int number = -9; number <= 8; number++) {
        PROBE(5, SYS_add_key, "user", text, text, 3, DIRTY(number));
        PROBE(5, SYS_request_key, "user", text, NULL, number);
        PROBE(0, SYS_keyctl, KEYCTL_SET_REQKEY_KEYRING, number);
    }
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(0, SYS_keyctl, KEYCTL_PKEY_QUERY, 1, 0, text, filled(filling, 56));
}
