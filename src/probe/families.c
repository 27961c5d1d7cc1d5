/* Recognises libraries that are linked into another object, so that their prototypes apply. */
#include "probe/state.h"

#include "desc/lookup.h"

static const struct {
    const char *mark; /* a function that every user of it has */
    const char *soname;
} families[] = {
    {"__libc_setup_tls", "libc.so.6"}, /* glibc */
    {"__libc_start_main", "libc.so"},
    {"SSL_CTX_new_ex", "libssl.so.3"},
    {"SSL_new", "libssl.so"},
    {"CRYPTO_malloc", "libcrypto.so"},
    {"adler32", "libz.so"},
    {"curl_easy_init", "libcurl.so"},
    {"sqlite3_open", "libsqlite3.so"},
};

unsigned families_marked_by(const char *symbol)
{
    unsigned found = 0;

    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strcmp(symbol, families[i].mark) == 0)
            found |= 1U << i;
    return found;
}

const char *families_find(unsigned present, const struct abi *abi, const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if ((present & 1U << i) && abi_function(abi, families[i].soname, symbol))
            return families[i].soname;
    return NULL;
}
