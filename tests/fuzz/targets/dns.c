/* A DNS message. */
#include "tests/fuzz/fuzz.h"

#include "report/net/dns.h"

void fuzz(struct input input)
{
    auto_buffer struct buffer text = {0};
    struct dns_message message;

    if (!dns_parse(&message, input.bytes, input.size))
        return;
    buffer_add(&text, message.name);
    dns_add_type(&text, message.type);
    dns_add_response_code(&text, message.response_code);
    while (dns_next_answer(&message, &text))
        CHECK(message.next <= message.end);
    for (size_t i = 0; i < text.length; i++)
        CHECK(text.bytes[i] >= ' ' && text.bytes[i] <= '~');
}
