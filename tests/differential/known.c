#include "known.h"

#include "base/buffer.h"

#include <ctype.h>
#include <err.h>
#include <fnmatch.h>

enum { MAX_GROUPS = 10 };

static char *next_word(char **text)
{
    *text += strspn(*text, " ");
    char *word = strsep(text, " ");
    return *text ? word : NULL;
}

/* Returns what is wrong with the text, or NULL. */
static const char *parse_action(struct rule *rule, char *text)
{
    static const char *const verbs[] = {
        [RULE_SUBSTITUTE] = "s", [RULE_IF_TRACE] = "trace", [RULE_IF_STRACE] = "strace"};
    char *verb = text + strspn(text, " ");
    char *rest = verb + strspn(verb, "acerst");
    const char delimiter[] = {*rest, '\0'};

    if (!*rest)
        return "no pattern";
    *rest++ = '\0';
    while (strcmp(verb, verbs[rule->kind]) != 0)
        if (++rule->kind == COUNT_OF(verbs))
            return "the verb must be s, trace or strace";

    const char *pattern = strsep(&rest, delimiter);
    const char *replacement = rule->kind == RULE_SUBSTITUTE ? strsep(&rest, delimiter) : "";
    if (!rest || *rest)
        return "the wrong number of delimiters";
    if (regcomp(&rule->pattern, pattern, REG_EXTENDED) != 0)
        return "a malformed regular expression";
    rule->replacement = xstrdup(replacement);
    return NULL;
}

void rules_read(rule_list *rules, const char *path, const char *mode)
{
    auto_fclose FILE *file = fopen(path, "r");
    auto_free char *line = NULL;
    size_t room = 0;
    bool has_reason = false;

    if (!file)
        err(2, "%s", path);
    for (int number = 1; getline(&line, &room, file) > 0; number++) {
        line[strcspn(line, "\n")] = '\0';
        if (*line == '#' || !*line) {
            has_reason = *line == '#';
            continue;
        }

        char *rest = line;
        const char *cases = next_word(&rest), *modes = cases ? next_word(&rest) : NULL;
        if (!modes || !has_reason)
            errx(2, "%s:%d: a rule is a reason, and then CASES MODES ACTION", path, number);
        if (fnmatch(modes, mode, FNM_EXTMATCH) != 0)
            continue;

        struct rule rule = {.cases = xstrdup(cases)};
        const char *problem = parse_action(&rule, rest);
        if (problem)
            errx(2, "%s:%d: %s", path, number, problem);
        vector_push(rules, rule);
    }
}

void rules_free(rule_list *rules)
{
    vector_each(rule, rules) {
        free(rule->cases);
        free(rule->replacement);
        regfree(&rule->pattern);
    }
    vector_free(rules);
}

static bool applies(const struct rule *rule, enum rule_kind kind, const char *label)
{
    auto_free char *syscall = xasprintf("%.*s", (int)strcspn(label, ":"), label);

    return rule->kind == kind && (fnmatch(rule->cases, label, FNM_EXTMATCH) == 0 ||
                                  fnmatch(rule->cases, syscall, FNM_EXTMATCH) == 0);
}

bool rules_excuse(const rule_list *rules, enum rule_kind kind, const char *label, const char *line)
{
    vector_each(rule, rules)
        if (applies(rule, kind, label) && regexec(&rule->pattern, line, 0, NULL, 0) == 0)
            return true;
    return false;
}

static char *substitute(const struct rule *rule, const char *line)
{
    struct buffer result = {0};
    regmatch_t groups[MAX_GROUPS];

    for (int flags = 0;
         regexec(&rule->pattern, line, MAX_GROUPS, groups, flags) == 0 && groups[0].rm_eo > 0;
         flags = REG_NOTBOL) {
        buffer_add_bytes(&result, line, (size_t)groups[0].rm_so);
        for (const char *c = rule->replacement; *c; c++) {
            const regmatch_t *group = *c == '\\' && isdigit(c[1]) ? &groups[*++c - '0'] : NULL;
            if (!group)
                buffer_add_char(&result, *c);
            else if (group->rm_so >= 0)
                buffer_add_bytes(&result, line + group->rm_so,
                                 (size_t)(group->rm_eo - group->rm_so));
        }
        line += groups[0].rm_eo;
    }
    buffer_add(&result, line);
    return buffer_text(&result);
}

char *rules_rewrite(const rule_list *rules, const char *label, const char *line)
{
    char *current = xstrdup(line);

    vector_each(rule, rules) {
        if (applies(rule, RULE_SUBSTITUTE, label)) {
            auto_free char *before = current;
            current = substitute(rule, before);
        }
    }
    return current;
}
