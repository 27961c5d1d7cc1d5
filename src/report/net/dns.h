/* Reads DNS messages (RFC 1035), which may be cut short or malformed. */
#ifndef REPORT_DNS_H
#define REPORT_DNS_H

#include "base/buffer.h"

#include <arpa/nameser.h>

/* All its text is printable ASCII: other bytes of a label are escaped as in a zone file. */
struct dns_message {
    uint16_t id, type;
    bool is_response;
    bool is_truncated; /* the server says that the answer needs TCP */
    bool is_plain;     /* a query so regular that it is DNS on whatever port */
    unsigned response_code;
    char name[NS_MAXDNAME];

    const uint8_t *start, *next, *end;
    unsigned answers_left;
};

/* Reads as far as the question. The bytes must outlast the message. */
bool dns_parse(struct dns_message *message, const void *bytes, size_t size) MUST_CHECK;

/* Appends the next answer: an address, or a type and what it leads to, as in "CNAME a.example".
 * False at the end, or where the rest cannot be read, which answers_left then tells. */
bool dns_next_answer(struct dns_message *message, struct buffer *out);

void dns_add_type(struct buffer *out, unsigned type);
void dns_add_response_code(struct buffer *out, unsigned code);

#endif
