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

static void probe_cryptography(void)
{
    struct keyctl_pkey_params lengths = {.key_id = 1, .in_len = 3, .out_len = 4};
    struct keyctl_kdf_params derivation = {"sha256", "info", 3, {0}};

    for (int operation = KEYCTL_PKEY_ENCRYPT; operation <= KEYCTL_PKEY_VERIFY; operation++) {
        PROBE(2, SYS_keyctl, operation, &lengths, text, text, text);
        PROBE(-ENOKEY, SYS_keyctl, operation, &lengths, text, text, text);
    }
    PROBE(1, SYS_keyctl, KEYCTL_DH_COMPUTE, filled(ZEROS, 12), text, 5, &derivation);
    PROBE(3, SYS_keyctl, KEYCTL_CAPABILITIES, filled(ONES, 8), 8);
}

void probes(void)
{
    /* When it cannot read the parameters, the oracle calls the output of these three in2. */
    for (int operation = 0; operation <= KEYCTL_WATCH_KEY + 1; operation++)
        if (operation < KEYCTL_PKEY_ENCRYPT || operation > KEYCTL_PKEY_SIGN)
            probe_operation(operation);
    probe_cryptography();
    for (int length = 0; length <= 6; length++)
        PROBE(length, SYS_keyctl, KEYCTL_DESCRIBE, 1, "ab\0c\0", 6);
    for (int number = -9; number <= 8; number++) {
        PROBE(5, SYS_add_key, "user", text, text, 3, DIRTY(number));
        PROBE(5, SYS_request_key, "user", text, NULL, number);
        PROBE(0, SYS_keyctl, KEYCTL_SET_REQKEY_KEYRING, number);
    }
    for (enum filling filling = ZEROS; filling < FILLINGS; filling++)
        PROBE(0, SYS_keyctl, KEYCTL_PKEY_QUERY, 1, 0, text, filled(filling, 56));
}
