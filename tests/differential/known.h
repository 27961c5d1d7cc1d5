/* The differences from strace that are known, each with its reason. known/README has the syntax. */
#ifndef DIFFERENTIAL_KNOWN_H
#define DIFFERENTIAL_KNOWN_H

#include "base/vector.h"

#include <regex.h>

enum rule_kind { RULE_SUBSTITUTE, RULE_IF_TRACE, RULE_IF_STRACE };

struct rule {
    enum rule_kind kind;
    char *cases, *replacement;
    regex_t pattern;
};

typedef VECTOR(struct rule) rule_list;

/* Adds the rules of a file that apply in this mode. Exits if one is malformed. */
void rules_read(rule_list *rules, const char *path, const char *mode);
void rules_free(rule_list *rules);

/* Whether a rule of this kind excuses the whole line. */
bool rules_excuse(const rule_list *rules, enum rule_kind kind, const char *label, const char *line);

/* A copy of the line, after the substitutions. */
char *rules_rewrite(const rule_list *rules, const char *label, const char *line);

#endif
