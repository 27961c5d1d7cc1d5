/* Which library calls to show. */
#include "cli/options/table.h"

/* An exclusion holds wherever it stands on the command line, so those go last. */
static void add_rule(struct options *options, struct rule rule)
{
    struct rule *rules;
    size_t at = options->rules.count;

    vector_push(&options->rules, rule);
    for (rules = options->rules.items; !rule.excludes && at > 0 && rules[at - 1].excludes; at--)
        rules[at] = rules[at - 1];
    rules[at] = rule;
}

static struct error *add_library(struct options *options, struct argument pattern)
{
    if (*pattern.text == '\0')
        return error_new("--lib needs the name of a library, such as libssl");
    add_rule(options,
             (struct rule){RULE_EXPORTS, .object = pattern.text, .spelling = pattern.text});
    return NULL;
}

static struct error *want_imports(struct options *options, struct argument none UNUSED)
{
    add_rule(options, (struct rule){RULE_IMPORTS, .object = MAIN_OBJECT, .spelling = "--plt"});
    return NULL;
}

static struct error *add_function(struct options *options, struct argument pattern)
{
    bool excludes = *pattern.text == '!';
    const char *text = pattern.text + excludes, *at = strrchr(text, '@');
    size_t length = at ? (size_t)(at - text) : strlen(text);

    if (length == 0 || (at && at[1] == '\0'))
        return error_suggest(error_new("invalid --func argument: '%s'", pattern.text),
                             "give a name or a glob, as in main, 'SSL_*' or '*@libssl'");
    add_rule(options,
             (struct rule){
                 .ways = excludes ? RULE_ENTRIES | RULE_EXPORTS | RULE_IMPORTS : RULE_ENTRIES,
                 .excludes = excludes,
                 .function = arena_copy(&options->strings, text, length),
                 .object = at ? at + 1 : NULL,
                 .spelling = text,
             });
    return NULL;
}

static struct error *add_prototypes(struct options *options, struct argument path)
{
    vector_push(&options->prototype_files, path.text);
    return NULL;
}

/* clang-format off */
static const struct option_row rows[] = {
    {'l', "lib", "PATTERN", "calls into matching libraries; repeatable", .apply = add_library},
    {0, "plt", NULL, "calls that the executable makes to its imports", .apply = want_imports},
    {0, "func", "[!]GLOB[@LIB]", "every call of these functions, or with !, none; repeatable", .apply = add_function},
    {0, "prototypes", "FILE", "how to show the arguments of more functions", .apply = add_prototypes},
};
/* clang-format on */

const struct option_group library_options = {"Library calls", rows, COUNT_OF(rows)};
