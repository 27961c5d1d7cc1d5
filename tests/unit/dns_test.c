#include "unit.h"

#include "report/net/dns.h"

static const char response[] = "\0\7\x81\x80\0\1\0\4\0\0\0\0"
                               "\3www\4test\0\0\xff\0\1"
                               "\xc0\x0c\0\5\0\1\0\0\0\0\0\6\3a.\33\xc0\x10"
                               "\xc0\x0c\0\x1c\0\1\0\0\0\0\0\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"
                               "\xc0\x0c\0\x21\0\1\0\0\0\0\0\x08\0\0\0\0\x1f\x90\xc0\x0c"
                               "\xc0\x0c\x12\x34\0\1\0\0\0\0\0\2hi";

/* The copy has no slack, so that a sanitizer sees any read beyond it. */
static void describe(struct buffer *out, const char *bytes, size_t size)
{
    auto_free char *copy = memcpy(xcalloc(MAX(size, 1), 1), bytes, size);
    struct dns_message message;

    if (!dns_parse(&message, copy, size))
        return;
    dns_add_type(out, message.type);
    buffer_add_format(out, " %s", message.name);
    do
        buffer_add_char(out, '|');
    while (dns_next_answer(&message, out));
    buffer_add_unsigned(out, message.answers_left);
}

TEST(answers_are_read_as_far_as_the_message_goes)
{
    auto_buffer struct buffer whole = {0}, cut = {0};

    describe(&whole, response, sizeof response - 1);
    assert_string_equal(buffer_text(&whole),
                        "ANY www.test|CNAME a\\.\\027.test|::1|SRV www.test:8080|TYPE4660|0");
    describe(&cut, response, 60);
    assert_string_equal(buffer_text(&cut), "ANY www.test|CNAME a\\.\\027.test|3");
}

TEST(damaged_messages_give_only_printable_text)
{
    uint64_t seed = 1;

    for (int round = 0; round < 50000; round++) {
        auto_buffer struct buffer out = {0};
        char bytes[sizeof response];

        memcpy(bytes, response, sizeof bytes);
        for (uint64_t changes = next_random(&seed) % 4; changes > 0; changes--) {
            size_t at = next_random(&seed) % sizeof bytes;
            bytes[at] = (char)next_random(&seed);
        }
        describe(&out, bytes, next_random(&seed) % sizeof bytes);
        for (size_t i = 0; i < out.length; i++)
            assert_in_range((unsigned char)out.bytes[i], ' ', '~');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_read_as_far_as_the_message_goes),
        cmocka_unit_test(damaged_messages_give_only_printable_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
