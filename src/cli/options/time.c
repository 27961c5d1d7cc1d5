/* The times on each line. */
#include "cli/options/table.h"

/* By the digits after the point. */
static const struct choice precisions[] = {{"s", 0}, {"ms", 3}, {"us", 6}, {"ns", 9}, {0}};

static struct error *parse_precision(struct argument precision, unsigned *digits)
{
    int chosen = find_choice(precisions, "us");
    struct error *error = precision.text ? parse_choice(precision, precisions, &chosen) : NULL;

    *digits = (unsigned)chosen;
    return error;
}

static struct error *set_relative_time(struct options *options, struct argument precision)
{
    options->text.relative_time = true;
    return parse_precision(precision, &options->text.relative_digits);
}

static struct error *set_durations(struct options *options, struct argument precision)
{
    options->text.durations = true;
    return parse_precision(precision, &options->text.duration_digits);
}

/* The word may have the label before it. */
static int find_labelled(const struct choice *choices, const char *label, const char *word)
{
    return find_choice(choices,
                       strncasecmp(word, label, strlen(label)) == 0 ? word + strlen(label) : word);
}

static struct error *set_timestamps(struct options *options, struct argument list)
{
    static const struct choice formats[] = {
        {"none", TIME_NONE}, {"time", TIME_OF_DAY}, {"unix", TIME_UNIX}, {0}};
    auto_free char *words = xstrdup(list.text ?: "time");
    char *rest;

    if (!options->given.time.named)
        options->text.time = TIME_OF_DAY;
    options->given.time.named = true;
    for (char *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest)) {
        int format = find_labelled(formats, "format:", word);
        int digits = find_labelled(precisions, "precision:", word);
        if (format != NO_CHOICE)
            options->text.time = (enum time_style)format;
        else if (digits != NO_CHOICE)
            options->text.time_digits = (unsigned)digits;
        else
            return invalid_argument(list);
    }
    return NULL;
}

/* clang-format off */
static const struct option_row rows[] = {
    {'t', NULL, NULL, "time of day; -tt: microseconds; -ttt: since 1970", COUNT(given.time.letters)},
    {0, "absolute-timestamps timestamps", "[=HOW]", "time or unix, and a UNIT: s, ms, us or ns", .apply = set_timestamps},
    {'r', "relative-timestamps", "[=UNIT]", "time since the previous line", .apply = set_relative_time, .choices = precisions},
    {'T', "syscall-times", "[=UNIT]", "time spent in each call", .apply = set_durations, .choices = precisions},
};
/* clang-format on */

const struct option_group time_options = {"Time", rows, COUNT_OF(rows)};
