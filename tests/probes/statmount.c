/* Listing mounts, and asking about one. */
#include "file_sweep.h"

#include <string.h>

enum { STATMOUNT = 457, LISTMOUNT };

struct request {
    uint32_t size, fd;
    uint64_t mount, parameter, namespace, excess;
};

/* The strings are given as offsets into text. */
struct status {
    uint32_t size, options;
    uint64_t mask;
    uint32_t major, minor;
    uint64_t magic;
    uint32_t flags, type;
    uint64_t ids[3], attributes, propagation, groups[3];
    uint32_t root, point;
    uint64_t namespace;
    uint32_t subtype, source, option_lists[2][2];
    uint64_t supported;
    uint32_t maps[2][2];
    uint64_t spare[43];
    char text[96];
};

static struct status some_status(uint64_t mask)
{
    static const char text[] = "\0one\0two\0three\0a text that is longer than the limit on strings";
    struct status status = {0};

    fill_pattern(&status, offsetof(struct status, spare));
    memcpy(status.text, text, sizeof text);
    status.size = offsetof(struct status, text) + sizeof text;
    status.mask = mask;
    status.options = status.root = status.type = 15;
    status.point = 1;
    status.subtype = 5;
    status.source = 9;
    memcpy(status.option_lists, (uint32_t[]){2, 1, 3, 5}, sizeof status.option_lists);
    memcpy(status.maps, (uint32_t[]){1, 9, 0, 0}, sizeof status.maps);
    return status;
}

static void probe_flags(unsigned long bits)
{
    struct request request = {.size = 32, .mount = bits, .parameter = bits};
    struct status status = some_status(bits);

    PROBE(0, STATMOUNT, &request, &status, sizeof status, bits);
    PROBE(0, LISTMOUNT, &request, NULL, 0, bits);
    status.mask = 0x1003;
    status.magic = 0x9fa0;
    status.flags = status.attributes = status.propagation = status.supported = bits;
    PROBE(0, STATMOUNT, NULL, &status, sizeof status, 0);
}

static void probe_request(long result, void *request)
{
    PROBE(result, STATMOUNT, request, NULL, 0, 0);
    PROBE(result, STATMOUNT, request, NULL, 0, 1);
    PROBE(result, LISTMOUNT, request, NULL, 0, 0);
}

static void probe_status(long result, void *status)
{
    static const size_t sizes[] = {0, 4, 12, 512, 520, 540, sizeof(struct status)};

    for (size_t i = 0; i < COUNT(sizes); i++)
        PROBE(result, STATMOUNT, NULL, status, sizes[i], 0);
}

static void probe_list(long result, void *mounts)
{
    PROBE(result, LISTMOUNT, NULL, mounts, 2, 0);
    PROBE(result ?: 2, LISTMOUNT, NULL, mounts, 3, 0);
    PROBE(result ?: 2, LISTMOUNT, NULL, mounts, 1, 0);
}

void probes(void)
{
    static const uint32_t sizes[] = {0, 8, 23, 24, 28, 32, 40, 48, -1};
    struct request request = {0, 0, 0x11, 0x22, 0x33, 0x44};
    struct status status = some_status(-1);

    sweep_bits(probe_flags);
    for (size_t i = 0; i < COUNT(sizes); i++) {
        request.size = sizes[i];
        probe_request(0, at_page_end(&request, sizeof request));
    }
    request.size = 32;
    request.fd = 77;
    probe_request(-EINVAL, &request);
    probe_request(-EFAULT, at_page_end(&request, 3));
    probe_request(-EFAULT, NULL);
    probe_status(0, at_page_end(&status, status.size));
    probe_status(0, at_page_end(&status, 511));
    probe_status(-EOVERFLOW, &status);
    status.point = status.maps[0][1] = 1000;
    status.option_lists[0][0] = 33;
    status.option_lists[0][1] = 63;
    status.size = sizeof status;
    PROBE(0, STATMOUNT, NULL, &status, sizeof status, 0);
    status.option_lists[0][0] = 3;
    status.size = 518;
    PROBE(0, STATMOUNT, NULL, &status, sizeof status, 0);
    PROBE(0, STATMOUNT, NULL, at_page_end(&status, 517), sizeof status, 0);
    sweep_pointers(probe_list, (uint64_t[]){5, -1}, 2 * sizeof(uint64_t));
}
