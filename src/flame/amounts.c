#include "flame/amounts.h"

#include "report/wording.h"

void amount_add_exact(struct buffer *out, double weight)
{
    if (weight < 0x1p64 && weight == (double)(uint64_t)weight) {
        buffer_add_unsigned(out, (uint64_t)weight);
        return;
    }
    buffer_add_format(out, "%.9f", weight);
    while (out->bytes[out->length - 1] == '0')
        out->length--;
    out->length -= out->bytes[out->length - 1] == '.';
}

void amount_add_grouped(struct buffer *out, double weight)
{
    auto_buffer struct buffer exact = {0};

    amount_add_exact(&exact, weight);

    size_t whole = strcspn(buffer_text(&exact), ".");
    for (size_t i = 0; i < MIN(exact.length, whole + sizeof ".00"); i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            buffer_add_char(out, ',');
        buffer_add_char(out, exact.bytes[i]);
    }
}

void amount_add_with_unit(struct buffer *out, const struct flame_measure *measure, double weight)
{
    if (!measure->unit) {
        buffer_add(out, phrase_duration((nanoseconds)weight).text);
        return;
    }
    amount_add_grouped(out, weight);
    buffer_add_format(out, " %s", measure->unit);
}
