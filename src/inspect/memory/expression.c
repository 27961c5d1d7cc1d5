#include "inspect/memory/expression.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_NESTING = 200 };

/* After the first error, nothing more is read or looked up. */
struct evaluation {
    const char *text, *next;
    struct expression_context *context;
    struct error *error;
    unsigned nesting;
};

static uint64_t sum(struct evaluation *evaluation);

static void complain(struct evaluation *evaluation, const char *complaint)
{
    if (evaluation->error)
        return;
    evaluation->error = *evaluation->next ? error_new("invalid address '%s': %s at '%s'",
                                                      evaluation->text, complaint, evaluation->next)
                                          : error_new("invalid address '%s': %s at its end",
                                                      evaluation->text, complaint);
}

static bool take(struct evaluation *evaluation, char wanted)
{
    while (isspace((unsigned char)*evaluation->next))
        evaluation->next++;
    if (evaluation->error || *evaluation->next != wanted)
        return false;
    evaluation->next += wanted != '\0';
    return true;
}

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || (c != '\0' && strchr("_.$:~/", c)) || (c & 0x80);
}

static uint64_t number(struct evaluation *evaluation)
{
    const char *start = evaluation->next;
    bool is_hex = start[0] == '0' && tolower((unsigned char)start[1]) == 'x';
    char *end;

    errno = 0;
    uint64_t value = strtoull(start, &end, is_hex ? 16 : 10);
    if (is_in_name(*end))
        complain(evaluation, !is_hex && isxdigit((unsigned char)*end)
                                 ? "a hexadecimal number needs 0x"
                                 : "a bad number");
    else if (errno != 0)
        complain(evaluation, "too large a number");
    evaluation->next = end;
    return value;
}

static uint64_t symbol(struct evaluation *evaluation)
{
    const char *start = evaluation->next;
    uint64_t address = 0;

    while (is_in_name(*evaluation->next))
        evaluation->next++;

    auto_free char *name = xasprintf("%.*s", (int)(evaluation->next - start), start);
    if (!*name)
        complain(evaluation, "expected a number, a symbol, * or (");
    else if (evaluation->context && !evaluation->error)
        evaluation->error = evaluation->context->look_up(evaluation->context, name, &address);
    return address;
}

static uint64_t operand(struct evaluation *evaluation)
{
    struct expression_context *context = evaluation->context;
    uint64_t value;

    if (++evaluation->nesting > MAX_NESTING)
        complain(evaluation, "too deep a nesting");
    if (take(evaluation, '*')) {
        value = operand(evaluation);
        if (context && !evaluation->error)
            evaluation->error = context->read(context, value, &value);
    } else if (take(evaluation, '(')) {
        value = sum(evaluation);
        if (!take(evaluation, ')'))
            complain(evaluation, "expected )");
    } else if (isdigit((unsigned char)*evaluation->next)) {
        value = number(evaluation);
    } else {
        take(evaluation, '&');
        value = symbol(evaluation);
    }
    evaluation->nesting--;
    return value;
}

static uint64_t product(struct evaluation *evaluation)
{
    uint64_t value = operand(evaluation);

    while (take(evaluation, '*'))
        value *= operand(evaluation);
    return value;
}

static uint64_t sum(struct evaluation *evaluation)
{
    uint64_t value = product(evaluation);

    for (;;) {
        if (take(evaluation, '+'))
            value += product(evaluation);
        else if (take(evaluation, '-'))
            value -= product(evaluation);
        else
            return value;
    }
}

struct error *expression_evaluate(const char *text, struct expression_context *context,
                                  uint64_t *value)
{
    struct evaluation evaluation = {text, text, context};

    *value = sum(&evaluation);
    if (!take(&evaluation, '\0'))
        complain(&evaluation, "expected +, - or *");
    return evaluation.error;
}
