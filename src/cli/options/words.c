#include "cli/options/words.h"

#include "base/buffer.h"
#include "desc/lookup.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>

enum { MAX_SIGNAL_NUMBER = 255 };

struct error *misuse(struct error *error)
{
    error->needs_help = !error->has_suggestion;
    return error;
}

static struct error *argument_error(struct argument argument)
{
    return error_new("invalid %s argument: '%s'", argument.option, argument.text);
}

struct error *invalid_argument(struct argument argument)
{
    return misuse(argument_error(argument));
}

typedef int comparison(const char *, const char *, size_t);

static bool is_among_by(comparison *compare, const char *word, size_t length, const char *words)
{
    for (size_t size; *words; words += size + (words[size] == ' ')) {
        size = strcspn(words, " ");
        if (size == length && compare(words, word, length) == 0)
            return true;
    }
    return false;
}

bool is_among(const char *word, size_t length, const char *words)
{
    return is_among_by(strncmp, word, length, words);
}

bool parse_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number)
{
    char *end;

    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno == 0 && end != text && *end == '\0' && !strchr(text, '-') && *number >= lowest &&
           *number <= highest;
}

/* A unit of 0 for a bare number refuses one. */
static bool parse_time(const char *text, nanoseconds bare_unit, nanoseconds longest_unit,
                       nanoseconds *time)
{
    const struct {
        const char *name;
        nanoseconds length;
    } units[] = {{"", bare_unit}, {"ns", 1},          {"us", MICROSECOND},  {"ms", MILLISECOND},
                 {"s", SECOND},   {"m", 60 * SECOND}, {"h", 3600 * SECOND}, {"d", 86400 * SECOND}};
    const nanoseconds longest = INT64_MAX / 2; /* so that it can be added to the clock */
    char *unit;
    double count = strtod(text, &unit);

    if (unit == text || unit > text + strspn(text, " +-.0123456789eE") || count < 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) != 0 || units[i].length == 0 ||
            units[i].length > longest_unit)
            continue;
        double length = count * (double)units[i].length + 0.5;
        *time = length < (double)longest ? (nanoseconds)length : longest;
        return count < (double)INT64_MAX;
    }
    return false;
}

struct error *parse_size(struct argument argument, size_t lowest, size_t highest, size_t *size)
{
    uint64_t number;

    if (!parse_number(argument.text, lowest, highest, &number))
        return number > highest && !strchr(argument.text, '-')
                   ? error_suggest(argument_error(argument), "the most is %zu", highest)
                   : invalid_argument(argument);
    *size = (size_t)number;
    return NULL;
}

bool parse_short_time(const char *text, nanoseconds *time)
{
    return parse_time(text, MICROSECOND, SECOND, time);
}

struct error *parse_duration(struct argument argument, nanoseconds *time)
{
    if (parse_time(argument.text, 0, INT64_MAX, time) && *time > 0)
        return NULL;
    return error_suggest(argument_error(argument),
                         "give a time with a unit, as in 50ms, 1.5s or 2m");
}

int find_choice(const struct choice *choices, const char *text)
{
    for (; choices->names; choices++)
        if (is_among_by(strncasecmp, text, strlen(text), choices->names))
            return choices->value;
    return NO_CHOICE;
}

struct error *suggest_choice(struct error *error, const struct choice *choices, const char *text)
{
    struct spelling spelling = {.typed = text};

    for (; choices->names; choices++)
        spelling_consider(&spelling, choices->names);
    return spelling_suggest(&spelling, error, "");
}

struct error *parse_choice(struct argument argument, const struct choice *choices, int *value)
{
    *value = find_choice(choices, argument.text);
    return *value != NO_CHOICE
               ? NULL
               : misuse(suggest_choice(argument_error(argument), choices, argument.text));
}

struct error *parse_own_choice(struct argument argument, const struct choice *choices, int *value)
{
    auto_buffer struct buffer names = {0};

    if ((*value = find_choice(choices, argument.text)) != NO_CHOICE)
        return NULL;

    struct error *error = suggest_choice(argument_error(argument), choices, argument.text);
    for (const struct choice *choice = choices; choice->names; choice++)
        buffer_add_format(&names, "%s%.*s",
                          choice == choices ? ""
                          : choice[1].names ? ", "
                                            : " or ",
                          (int)strcspn(choice->names, " "), choice->names);
    return error->has_suggestion ? error : error_suggest(error, "give %s", buffer_text(&names));
}

struct error *refuse_loose_choice(char *const *command, const char *option,
                                  const struct choice *choices)
{
    if (!command || strcmp(command[-1], option) != 0 || find_choice(choices, *command) == NO_CHOICE)
        return NULL;
    return error_new("write %s=%s, or put -- before a command of that name", option, *command);
}

struct error *invalid_item(const struct set_reader *reader, const char *item)
{
    return error_new("invalid %s '%s'", reader->what, item);
}

struct error *parse_set(const struct set_reader *reader, const char *text, void *set,
                        bool *inverted)
{
    size_t negations = strspn(text, "!");
    auto_free char *items = xstrdup(text + negations);
    bool all = strcmp(items, "all") == 0;

    *inverted = (negations + all) % 2 == 1;
    if (all || strcmp(items, "none") == 0)
        return NULL;

    char *rest, *item = strtok_r(items, ",", &rest);
    struct error *error = item ? NULL : invalid_item(reader, text);
    for (; item && !error; item = strtok_r(NULL, ",", &rest))
        error = reader->add(reader, item, set);
    return error;
}

static struct error *add_bit(const struct set_reader *reader, const char *item, void *mask)
{
    int bit = find_choice(reader->context, item);

    if (bit == NO_CHOICE)
        return suggest_choice(invalid_item(reader, item), reader->context, item);
    *(unsigned *)mask |= (unsigned)bit;
    return NULL;
}

struct error *parse_mask(const char *text, const char *what, const struct choice *choices,
                         unsigned *mask)
{
    bool inverted;

    *mask = 0;
    struct error *error =
        parse_set(&(struct set_reader){what, add_bit, choices}, text, mask, &inverted);
    for (; inverted && choices->names; choices++)
        *mask ^= (unsigned)choices->value;
    return error;
}

static struct error *add_fd(const struct set_reader *reader, const char *item, void *set)
{
    uint64_t fd;

    if (!parse_number(item, 0, INT_MAX, &fd))
        return invalid_item(reader, item);
    vector_push(&((struct number_set *)set)->listed, (int)fd);
    return NULL;
}

struct error *parse_fd_set(const char *text, struct number_set *set)
{
    set->listed.count = 0;
    return parse_set(&(struct set_reader){"descriptor", add_fd, NULL}, text, set, &set->inverted);
}

int find_signal(const char *text)
{
    const size_t prefix = strlen("SIG");
    uint64_t number;

    if (parse_number(text, 0, MAX_SIGNAL_NUMBER, &number))
        return (int)number;
    if (strncasecmp(text, "SIG", prefix) == 0)
        text += prefix;
    for (int signal = 1; signal < NSIG; signal++) {
        const char *name = signal_name((uint64_t)signal);
        if (name && strcasecmp(name + prefix, text) == 0)
            return signal;
    }
    return -1;
}

static struct error *add_signal(const struct set_reader *reader, const char *item, void *set)
{
    int signal = find_signal(item);

    if (signal < 0)
        return invalid_item(reader, item);
    vector_push(&((struct number_set *)set)->listed, signal);
    return NULL;
}

struct error *parse_signal_set(const char *text, struct number_set *set)
{
    set->listed.count = 0;
    return parse_set(&(struct set_reader){"signal", add_signal, NULL}, text, set, &set->inverted);
}

int find_errno(const char *text)
{
    uint64_t error;

    if (!parse_number(text, 1, MAX_ERRNO, &error))
        for (error = *text ? MAX_ERRNO : 0;
             error > 0 && strcasecmp(errno_name(error) ?: "", text) != 0;)
            error--;
    return (int)error;
}
