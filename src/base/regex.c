#include "base/regex.h"

#include <string.h>

/* regcomp writes repetitions out, so twenty characters can take all memory, and it recurses for
 * each group. */
enum { MAX_LENGTH = 4096 };

/* How many copies the operator at *text makes of what it follows. Leaves *text at its end. */
static size_t take_copies(const char **text)
{
    size_t copies = 1;
    char *end;

    if (**text == '+')
        return 2;
    do {
        unsigned long bound = strtoul(*text + 1, &end, 10);
        copies = MAX(copies, MIN(bound, MAX_LENGTH + 1));
        *text = end;
    } while (*end == ',');
    *text -= *end != '}';
    return copies + (end[-1] == ',');
}

/* The last character of the item at text, which may be an escape or a bracket expression. */
static const char *end_of_item(const char *text)
{
    if (*text != '[')
        return text + (*text == '\\' && text[1]);

    const char *at = text + 1 + (text[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++)
        if (*at == '[' && at[1] && strchr(":.=", at[1]))
            at = strchr(at + 2, ']') ?: at;
    return *at ? at : text;
}

static bool is_too_long(const char *text)
{
    uint16_t starts[MAX_LENGTH + 1]; /* of the groups that are open */
    size_t depth = 0, length = 0, item = 0;

    for (; *text && length <= MAX_LENGTH; text++) {
        if (*text == '+' || *text == '{') {
            length = item + (length - item) * take_copies(&text);
            continue;
        }
        if (*text == '(')
            starts[depth++] = (uint16_t)length;
        if (*text != '*' && *text != '?')
            item = *text == ')' && depth > 0 ? starts[--depth] : length;
        text = end_of_item(text);
        length++;
    }
    return length > MAX_LENGTH;
}

struct error *regex_compile(regex_t *regex, const char *text)
{
    char cause[128];

    if (is_too_long(text))
        return error_new("it is longer than %d items, with its repetitions written out",
                         MAX_LENGTH);

    int failure = regcomp(regex, text, REG_EXTENDED | REG_NOSUB);
    if (failure == 0)
        return NULL;
    regerror(failure, regex, cause, sizeof cause);
    return error_new("%s", cause);
}
