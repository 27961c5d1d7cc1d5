/* Reads the arguments of options. Where strace has a message for a mistake, it is used, since
 * scripts look for it; a suggestion follows it on the same line. */
#ifndef CLI_OPTIONS_WORDS_H
#define CLI_OPTIONS_WORDS_H

#include "base/spelling.h"
#include "event/selection.h"

enum { MAX_ERRNO = 4095 };

struct argument {
    const char *option; /* as it was spelled, such as "-s" */
    const char *text;   /* NULL if there is none */
};

/* Makes an error point to the help, unless it has a suggestion. */
struct error *misuse(struct error *error) MUST_CHECK;
struct error *invalid_argument(struct argument argument) MUST_CHECK;

/* Whether a word is one of several, which have spaces between them. */
bool is_among(const char *word, size_t length, const char *words);

bool parse_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number) MUST_CHECK;
struct error *parse_size(struct argument argument, size_t lowest, size_t highest,
                         size_t *size) MUST_CHECK;

/* A number of microseconds, or one with a unit up to seconds. */
bool parse_short_time(const char *text, nanoseconds *time) MUST_CHECK;

/* Such as 50ms, 1.5s or 2m: it must have a unit, and be more than 0. */
struct error *parse_duration(struct argument argument, nanoseconds *time) MUST_CHECK;

/* A list of these ends with one that has no names. Case does not matter. */
struct choice {
    const char *names;
    int value;
};

enum { NO_CHOICE = -1 };

int find_choice(const struct choice *choices, const char *text);

/* Adds the nearest of the choices to an error about the text. */
struct error *suggest_choice(struct error *error, const struct choice *choices,
                             const char *text) MUST_CHECK;
struct error *parse_choice(struct argument argument, const struct choice *choices,
                           int *value) MUST_CHECK;

/* The same for an option that strace lacks, whose error may therefore list the choices. */
struct error *parse_own_choice(struct argument argument, const struct choice *choices,
                               int *value) MUST_CHECK;

/* An optional argument needs its = sign, or `--profile wall ./app` would run wall(1). Refuses a
 * command that is one of the choices and directly follows the option. The command may be NULL, or
 * else is part of argv. */
struct error *refuse_loose_choice(char *const *command, const char *option,
                                  const struct choice *choices) MUST_CHECK;

/* A set is "all", "none" or items with commas between them; each leading ! inverts it. */
struct set_reader {
    const char *what; /* an item is, for errors */
    struct error *(*add)(const struct set_reader *reader, const char *item, void *set);
    const void *context;
};

/* Adds the items, and says whether what is meant is everything else. */
struct error *parse_set(const struct set_reader *reader, const char *text, void *set,
                        bool *inverted) MUST_CHECK;
struct error *invalid_item(const struct set_reader *reader, const char *item) MUST_CHECK;

/* These replace the set. The choices' values are bits. */
struct error *parse_mask(const char *text, const char *what, const struct choice *choices,
                         unsigned *mask) MUST_CHECK;
struct error *parse_fd_set(const char *text, struct number_set *set) MUST_CHECK;
struct error *parse_signal_set(const char *text, struct number_set *set) MUST_CHECK;

/* By name, with or without SIG, or by number. Negative if it is neither. */
int find_signal(const char *text);

/* By name or by number; 0 if it is neither. */
int find_errno(const char *text);

#endif
