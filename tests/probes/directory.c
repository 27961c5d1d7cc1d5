/* Reading directories. */
#include "file_sweep.h"

#include <string.h>

struct listing {
    long call;
    size_t size;
    unsigned char bytes[2048];
};

static void append(struct listing *listing, const void *bytes, size_t size)
{
    memcpy(listing->bytes + listing->size, bytes, size);
    listing->size += size;
}

static void add_entry(struct listing *listing, const char *name, uint8_t type)
{
    size_t word = listing->call == SYS_getdents64 ? sizeof(uint64_t) : sizeof(long);
    size_t start = listing->size, size = (2 * word + 4 + strlen(name) + 7) / 8 * 8;

    append(listing, &(int64_t){-2 - type}, word);
    append(listing, &(int64_t){-3}, word);
    append(listing, &(uint16_t){size}, sizeof(uint16_t));
    if (listing->call == SYS_getdents64)
        append(listing, &type, 1);
    append(listing, name, strlen(name));
    listing->size = start + size;
    if (listing->call == SYS_getdents)
        listing->bytes[listing->size - 1] = type;
}

static void probe_call(long call)
{
    struct listing listing = {.call = call};
    char name[NAME_MAX + 1] = {0};

    add_entry(&listing, ".", 4);
    size_t first = listing.size;
    for (uint8_t type = 0; type < 40; type++)
        add_entry(&listing, "a \"name\"", type);
    add_entry(&listing, memset(name, 'n', NAME_MAX), 8);

    void *entries = at_page_end(listing.bytes, listing.size);
    PROBE(listing.size, call, 0, entries, DIRTY(4096));
    PROBE(first, call, 0, entries, first);
    PROBE(first, call, 0, entries, first - 1);
    PROBE(0, call, 0, entries, 4096);
    PROBE(-ENOTDIR, call, 0, entries, -1L);
    PROBE(listing.size, call, 0, at_page_end(listing.bytes, first), 4096);
    PROBE(listing.size, call, 0, at_page_end(listing.bytes, first + 4), 4096);
    PROBE(first, call, 0, unreadable(), 4096);
    PROBE(first, call, 0, NULL, 4096);
    PROBE(0, call, 0, NULL, 0);
    for (size_t size = 1; size < 2 * first; size++) {
        PROBE(size, call, 0, entries, 4096);
        PROBE(2 * first, call, 0, at_page_end(listing.bytes, size), 4096);
    }
}

#ifdef __i386__
static void probe_readdir(long result, void *entry)
{
    PROBE(result, SYS_readdir, 0, entry, 1);
    PROBE(result ?: 1, SYS_readdir, 0, entry, -1);
}
#endif

void probes(void)
{
    probe_call(SYS_getdents64);
    probe_call(SYS_getdents);
#ifdef __i386__
    struct {
        unsigned long inode, offset;
        unsigned short length;
        char name[6];
    } entry = {-2, -3, 5, "entry"};
    sweep_pointers(probe_readdir, &entry, sizeof entry);
    entry.length = 2;
    probe_readdir(0, &entry);
#endif
}
