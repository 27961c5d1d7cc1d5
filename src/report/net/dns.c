#include "report/net/dns.h"

#include <arpa/inet.h>
#include <resolv.h>

enum { FLAG_RESPONSE = 0x8000, FLAG_TRUNCATED = 0x0200, OPCODE_MASK = 0x7800, CODE_MASK = 0xf };
enum {
    AT_ID = 0,
    AT_FLAGS = 2,
    AT_QUESTIONS = 4,
    AT_ANSWERS = 6,
    AT_AUTHORITIES = 8,
    AT_EXTRAS = 10
};
enum { TYPE_SVCB = 64, TYPE_HTTPS = 65, TYPE_CAA = 257 };

static uint16_t read_16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

/* Returns what follows the name, or NULL. */
static const uint8_t *read_name(const struct dns_message *message, const uint8_t *at,
                                char name[NS_MAXDNAME])
{
    int size = dn_expand(message->start, message->end, at, name, NS_MAXDNAME);

    if (size < 0)
        return NULL;
    if (*name == '\0')
        memcpy(name, ".", sizeof ".");
    return at + size;
}

bool dns_parse(struct dns_message *message, const void *bytes, size_t size)
{
    const uint8_t *header = bytes;

    if (size <= NS_HFIXEDSZ || read_16(header + AT_QUESTIONS) != 1)
        return false;
    message->start = header;
    message->end = header + size;

    const uint8_t *rest = read_name(message, header + NS_HFIXEDSZ, message->name);
    uint16_t flags = read_16(header + AT_FLAGS), extras = read_16(header + AT_EXTRAS);
    if (!rest || message->end - rest < NS_QFIXEDSZ || (flags & OPCODE_MASK))
        return false;
    message->id = read_16(header + AT_ID);
    message->type = read_16(rest);
    message->is_response = flags & FLAG_RESPONSE;
    message->is_truncated = flags & FLAG_TRUNCATED;
    message->response_code = flags & CODE_MASK;
    message->next = rest + NS_QFIXEDSZ;
    message->answers_left = read_16(header + AT_ANSWERS);
    message->is_plain = !message->is_response && read_16(rest + NS_INT16SZ) == ns_c_in &&
                        message->answers_left == 0 && read_16(header + AT_AUTHORITIES) == 0 &&
                        (extras == 1 || (extras == 0 && message->next == message->end));
    return true;
}

void dns_add_type(struct buffer *out, unsigned type)
{
    static const char *const names[] = {
        [ns_t_a] = "A",         [ns_t_ns] = "NS",       [ns_t_cname] = "CNAME",
        [ns_t_soa] = "SOA",     [ns_t_ptr] = "PTR",     [ns_t_mx] = "MX",
        [ns_t_txt] = "TXT",     [ns_t_aaaa] = "AAAA",   [ns_t_srv] = "SRV",
        [ns_t_naptr] = "NAPTR", [ns_t_dname] = "DNAME", [TYPE_SVCB] = "SVCB",
        [TYPE_HTTPS] = "HTTPS", [ns_t_axfr] = "AXFR",   [ns_t_any] = "ANY",
        [TYPE_CAA] = "CAA",
    };

    if (type < COUNT_OF(names) && names[type])
        buffer_add(out, names[type]);
    else
        buffer_add_format(out, "TYPE%u", type);
}

void dns_add_response_code(struct buffer *out, unsigned code)
{
    static const char *const names[] = {"NOERROR",  "FORMERR", "SERVFAIL",
                                        "NXDOMAIN", "NOTIMP",  "REFUSED"};

    if (code < COUNT_OF(names))
        buffer_add(out, names[code]);
    else
        buffer_add_format(out, "RCODE%u", code);
}

/* Where the name is in a record that leads to one; otherwise -1. */
static int target_offset(unsigned type)
{
    if (type == ns_t_cname || type == ns_t_ns || type == ns_t_ptr || type == ns_t_dname)
        return 0;
    return type == ns_t_mx ? NS_INT16SZ : type == ns_t_srv ? 3 * NS_INT16SZ : -1;
}

static void add_record(const struct dns_message *message, struct buffer *out, unsigned type,
                       const uint8_t *data, size_t size)
{
    char text[NS_MAXDNAME];
    int offset = target_offset(type);

    if ((type == ns_t_a && size == NS_INADDRSZ) || (type == ns_t_aaaa && size == NS_IN6ADDRSZ)) {
        buffer_add(out, inet_ntop(type == ns_t_a ? AF_INET : AF_INET6, data, text, sizeof text));
        return;
    }
    dns_add_type(out, type);
    if (offset < 0 || size <= (size_t)offset || !read_name(message, data + offset, text))
        return;
    buffer_add_format(out, " %s", text);
    if (type == ns_t_srv)
        buffer_add_format(out, ":%u", read_16(data + offset - NS_INT16SZ));
}

bool dns_next_answer(struct dns_message *message, struct buffer *out)
{
    char owner[NS_MAXDNAME];
    const uint8_t *fields = message->answers_left ? read_name(message, message->next, owner) : NULL;

    if (!fields || message->end - fields < NS_RRFIXEDSZ)
        return false;

    const uint8_t *data = fields + NS_RRFIXEDSZ;
    uint16_t size = read_16(data - NS_INT16SZ);
    if (message->end - data < size)
        return false;
    add_record(message, out, read_16(fields), data, size);
    message->next = data + size;
    message->answers_left--;
    return true;
}
