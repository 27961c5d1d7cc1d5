#include "probe/rules.h"

#include "base/regex.h"
#include "base/spelling.h"
#include "image/demangle.h"

#include <fnmatch.h>

struct pattern {
    const char *glob; /* NULL for a regular expression */
    regex_t regex;
};

struct rule_state {
    struct pattern function, object;
    bool found_object, found_function;
    char *nearest; /* of the functions that it did not match */
    size_t distance;
};

/* An expression that does not compile is taken as a glob, and so reported as matching nothing. */
static void pattern_init(struct pattern *pattern, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    auto_free char *inner = length > 2 && text[0] == '/' && text[length - 1] == '/'
                                ? xasprintf("%.*s", (int)length - 2, text + 1)
                                : NULL;
    struct error *error = inner ? regex_compile(&pattern->regex, inner) : NULL;

    if (!inner || error)
        pattern->glob = text ?: "*";
    error_free(error);
}

static void pattern_free(struct pattern *pattern)
{
    if (!pattern->glob)
        regfree(&pattern->regex);
}

/* A name such as operator[] is no glob for itself. */
static bool pattern_matches(const struct pattern *pattern, const char *text)
{
    if (!pattern->glob)
        return regexec(&pattern->regex, text, 0, NULL, 0) == 0;
    return strcmp(pattern->glob, text) == 0 || fnmatch(pattern->glob, text, 0) == 0;
}

void rulebook_init(struct rulebook *book, const rule_list *rules)
{
    *book = (struct rulebook){rules, .states = xcalloc(rules->count, sizeof *book->states)};
    for (size_t i = 0; i < rules->count; i++) {
        pattern_init(&book->states[i].function, rules->items[i].function);
        pattern_init(&book->states[i].object, rules->items[i].object);
    }
}

void rulebook_free(struct rulebook *book)
{
    for (size_t i = 0; i < book->rules->count; i++) {
        pattern_free(&book->states[i].function);
        pattern_free(&book->states[i].object);
        free(book->states[i].nearest);
    }
    free(book->states);
    dict_free(&book->strings);
    vector_free(&book->libraries);
}

/* "libc" is libc.so.6 or libc-2.31.so, but not libcrypto.so. */
static bool name_matches(const char *glob, const char *name)
{
    static const char *const endings[] = {"", ".*", "-[0-9]*.so*"};

    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        auto_free char *whole = xasprintf("%s%s", glob, endings[i]);
        if (fnmatch(whole, name, 0) == 0)
            return true;
    }
    return false;
}

static bool object_matches(const struct pattern *pattern, const struct object_names *object)
{
    const char *glob = pattern->glob;

    if (!glob)
        return pattern_matches(pattern, object->name);
    if (strcmp(glob, MAIN_OBJECT) == 0)
        return object->is_executable;
    if (!strchr(glob, '/'))
        return name_matches(glob, object->name) || name_matches(glob, basename(object->path)) ||
               name_matches(glob, basename(object->asked_for));

    auto_free char *resolved = realpath(glob, NULL);
    return name_matches(glob, object->path) || name_matches(glob, object->asked_for) ||
           (resolved && strcmp(resolved, object->path) == 0);
}

static void remember_library(struct rulebook *book, const char *name)
{
    auto_free char *stem = xasprintf("%.*s", (int)strcspn(name, "."), name);
    const char *kept = dict_intern(&book->strings, stem);

    vector_each(known, &book->libraries)
        if (*known == kept)
            return;
    vector_push(&book->libraries, kept);
}

struct selection rulebook_select(struct rulebook *book, const struct object_names *object)
{
    auto_buffer struct buffer applies = {0};
    unsigned ways = 0;

    book->has_seen_objects = true;
    if (!object->is_executable)
        remember_library(book, object->name);
    for (size_t i = 0; i < book->rules->count; i++) {
        const struct rule *rule = &book->rules->items[i];
        bool matches = !(object->is_executable && rule->ways == RULE_EXPORTS) &&
                       object_matches(&book->states[i].object, object);
        buffer_add_char(&applies, matches ? '1' : '0');
        book->states[i].found_object |= matches;
        ways |= matches && !rule->excludes ? rule->ways : 0;
    }
    return (struct selection){ways, dict_intern(&book->strings, buffer_text(&applies))};
}

/* Demangling is slow, so it waits until a pattern needs it. */
struct function_names {
    const char *symbol;
    char *plain, *full;
    bool demangled;
};

static bool function_matches(const struct pattern *pattern, struct function_names *names)
{
    if (pattern_matches(pattern, names->symbol))
        return true;
    if (!names->demangled) {
        names->plain = demangle(names->symbol, false);
        names->full = names->plain ? demangle(names->symbol, true) : NULL;
        names->demangled = true;
    }
    return (names->plain && pattern_matches(pattern, names->plain)) ||
           (names->full && pattern_matches(pattern, names->full));
}

static void consider_spelling(struct rule_state *state, const char *name)
{
    struct spelling spelling = {state->function.glob, state->nearest, state->distance};

    if (state->found_function || !state->function.glob)
        return;
    spelling_consider(&spelling, name);
    if (spelling.nearest == name) {
        free(state->nearest);
        state->nearest = xstrdup(name);
        state->distance = spelling.distance;
    }
}

/* NULL if none matches. */
static const struct rule *deciding_rule(struct rulebook *book, struct selection object,
                                        unsigned way, const char *symbol)
{
    struct function_names names = {.symbol = symbol};
    const struct rule *last = NULL;
    bool is_settled = false;

    for (size_t i = 0; object.applies && i < book->rules->count; i++) {
        const struct rule *rule = &book->rules->items[i];
        is_settled |= rule->begins_chain && last && !last->excludes;
        if (object.applies[i] == '0' || !(rule->ways & way))
            continue;
        if (!rule->function || function_matches(&book->states[i].function, &names)) {
            book->states[i].found_function = true;
            last = is_settled ? last : rule;
        } else {
            consider_spelling(&book->states[i], names.plain ?: symbol);
        }
    }
    free(names.plain);
    free(names.full);
    return last;
}

bool rulebook_wants(struct rulebook *book, struct selection object, unsigned way,
                    const char *symbol)
{
    const struct rule *rule = deciding_rule(book, object, way, symbol);

    return rule && !rule->excludes;
}

bool rulebook_excludes(struct rulebook *book, struct selection object, unsigned way,
                       const char *symbol)
{
    const struct rule *rule = deciding_rule(book, object, way, symbol);

    return rule && rule->excludes;
}

static struct error *no_object(const struct rulebook *book, const char *pattern)
{
    struct error *error =
        error_new("no library matched '%s'%s", pattern,
                  book->libraries.count > 0 ? "" : ": no shared library was loaded");
    struct spelling spelling = {.typed = pattern};

    vector_each(name, &book->libraries)
        spelling_consider(&spelling, *name);
    return spelling_suggest(&spelling, error, "");
}

static struct error *no_function(const struct rule *rule, const struct rule_state *state)
{
    if (!rule->function)
        return error_new("%s matched nothing: the %s no functions", rule->spelling,
                         rule->ways == RULE_IMPORTS ? "executable imports" : "library exports");

    struct error *error = error_new("no function matched '%s'", rule->spelling);
    if (state->nearest)
        return error_suggest(error, "did you mean '%s'?", state->nearest);
    return rule->ways & RULE_ENTRIES ? error_suggest(error, "it may be inlined, or stripped")
                                     : error;
}

struct error *rulebook_next_unmatched(struct rulebook *book)
{
    if (!book->has_seen_objects && book->next_unmatched < book->rules->count) {
        book->next_unmatched = book->rules->count;
        return error_new("the trace ended before any program's functions could be looked for");
    }
    while (book->next_unmatched < book->rules->count) {
        const struct rule *rule = &book->rules->items[book->next_unmatched];
        const struct rule_state *state = &book->states[book->next_unmatched++];

        if (rule->excludes || state->found_function)
            continue;
        if (!state->found_object && rule->object && strcmp(rule->object, MAIN_OBJECT) != 0)
            return no_object(book, rule->object);
        return no_function(rule, state);
    }
    return NULL;
}
