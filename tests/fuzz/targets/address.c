/* The expression of --peek or --refs. */
#include "tests/fuzz/fuzz.h"

#include "inspect/memory/expression.h"

static struct error *look_up(struct expression_context *context UNUSED, const char *symbol,
                             uint64_t *address)
{
    *address = strlen(symbol);
    return *symbol == 'x' ? error_new("no symbol %s", symbol) : NULL;
}

static struct error *read_word(struct expression_context *context UNUSED, remote_addr address,
                               uint64_t *word)
{
    *word = ~address;
    return address == 0 ? error_new("no memory there") : NULL;
}

void fuzz(struct input input)
{
    struct expression_context context = {look_up, read_word};
    auto_free char *text = take_string(&input);
    uint64_t value, again;
    bool is_well_formed = !refused(expression_evaluate(text, NULL, &again));

    if (refused(expression_evaluate(text, &context, &value)))
        return;
    CHECK(is_well_formed);

    /* The parentheses may be one level too many. */
    auto_free char *longer = xasprintf("1 + 2 * (%s)", text);
    CHECK(refused(expression_evaluate(longer, &context, &again)) || again == 1 + 2 * value);
}
