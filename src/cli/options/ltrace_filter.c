/* A filter is a row of terms, FUNCTION@OBJECT, where either part may be left out. A term adds after
 * +, and takes away after -. The older form is a list with commas, which a leading ! inverts. */
#include "cli/options/ltrace_filter.h"

#include "base/regex.h"

static const char separators[] = "+-,", name_endings[] = "+-,@";

/* With both slashes; 0 if it is no expression. A path has slashes too, but none ends a part. */
static size_t expression_length(const char *text)
{
    for (size_t i = 1; *text == '/' && text[i]; i++)
        if (text[i] == '/' && text[i - 1] != '\\' && strchr(name_endings, text[i + 1]))
            return i + 1;
    return 0;
}

/* A separator does not count within brackets or after a backslash. */
static size_t glob_length(const char *text, const char *endings)
{
    size_t i = 0;

    for (; !strchr(endings, text[i]); i++) {
        const char *bracket = text[i] == '[' ? strchr(text + i, ']') : NULL;
        if (bracket)
            i = (size_t)(bracket - text);
        else if (text[i] == '\\' && text[i + 1])
            i++;
    }
    return i;
}

static struct error *check_expression(const char *text, size_t length)
{
    auto_free char *inner = xasprintf("%.*s", (int)length - 2, text + 1);
    regex_t regex;
    struct error *cause = regex_compile(&regex, inner);

    if (cause)
        return error_prefix(cause, "invalid regular expression '%s'", inner);
    regfree(&regex);
    return NULL;
}

/* Leaves the pattern alone if the part is empty. */
static struct error *take_pattern(struct arena *arena, const char **rest, const char *endings,
                                  const char **pattern)
{
    const char *text = *rest;
    size_t expression = expression_length(text), length = expression ?: glob_length(text, endings);

    if (length > 0)
        *pattern = arena_copy(arena, text, length);
    *rest += length;
    return expression ? check_expression(text, length) : NULL;
}

static struct error *take_term(struct arena *arena, const char **rest, struct rule *rule)
{
    const char *term = *rest;

    if (*term == '/' && expression_length(term) == 0)
        return error_new("the regular expression '%s' has no closing slash", term);

    struct error *error = take_pattern(arena, rest, name_endings, &rule->function);
    if (!error && **rest == '@') {
        ++*rest;
        error = take_pattern(arena, rest, separators, &rule->object);
    }
    rule->spelling = arena_copy(arena, term, (size_t)(*rest - term));
    return error;
}

struct error *ltrace_filter_parse(struct options *options, struct argument filter, unsigned way)
{
    const char *rest = filter.text;
    bool excludes = *rest == '-' || *rest == '!';
    struct rule rule = {way, .begins_chain = true, .function = "*", .spelling = "*"};

    if (excludes) {
        vector_push(&options->rules, rule);
        rule.begins_chain = false;
    }
    rest += excludes || *rest == '+';
    for (;; rest++) {
        if (strchr(separators, *rest))
            return error_suggest(invalid_argument(filter), "a name is missing");

        struct error *error = take_term(&options->strings, &rest, &rule);
        if (error)
            return error;
        rule.excludes = excludes;
        vector_push(&options->rules, rule);
        if (*rest == '\0')
            return NULL;
        if (!strchr(separators, *rest))
            return invalid_argument(filter);
        excludes = *rest == ',' ? excludes : *rest == '-';
        rule = (struct rule){way, .function = "*"};
    }
}
