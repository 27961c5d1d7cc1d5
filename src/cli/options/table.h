/* Every option: its names, its help, and what it does. Each group of rows has a file. */
#ifndef CLI_OPTIONS_TABLE_H
#define CLI_OPTIONS_TABLE_H

#include "base/text.h"
#include "cli/options.h"
#include "cli/options/words.h"

enum { MAX_STRING_LIMIT = INT32_MAX / 2 };

struct option_row {
    char letter;       /* 0 if none */
    const char *names; /* long ones, with spaces between; help shows the first. NULL if none. */

    /* What help calls it; NULL if it takes none. "[=NAME]" is one that only a long name may have.
     */
    const char *argument;
    const char *help; /* NULL to leave the row out */

    /* Either a function, or the offset in struct options of a flag to set or a count to raise. */
    struct error *(*apply)(struct options *options, struct argument argument);
    size_t flag, count;
    const struct report_kind *report; /* to run, in place of those */

    const char *qualifiers;       /* the names under which `-e NAME=` reaches it */
    const struct choice *choices; /* to complete the argument from, unless help spells it a|b */
};

#define FLAG(field) .flag = offsetof(struct options, field)
#define COUNT(field) .count = offsetof(struct options, field)

/* Defines a function for a row that stores one value. */
#define SETTER(function, field, value)                                               \
    static struct error *function(struct options *options, struct argument argument) \
    {                                                                                \
        (void)argument;                                                              \
        options->field = value;                                                      \
        return NULL;                                                                 \
    }

struct option_group {
    const char *heading;
    const struct option_row *rows;
    size_t count;
};

extern const struct option_group target_options, timeline_options, filter_options, library_options,
    output_options, time_options, summary_options, injection_options;
extern const struct option_group report_options, core_options, heap_options;

/* One command line: trace's own, or ltrace's. */
struct option_table {
    const char *usage, *notes;                /* before and after the options, in the help */
    const struct option_group *const *groups; /* NULL after the last */
    void (*set_defaults)(struct options *options);
    struct error *(*settle)(struct options *options);
};

extern const struct option_table own_table, ltrace_table;

/* Each row in turn, from 0; NULL after the last. */
const struct option_row *option_row_at(const struct option_table *table, size_t index);

/* These give NULL if there is none. */
const struct option_row *option_row_by_letter(const struct option_table *table, int letter);
const struct option_row *option_row_of_expression(const char *expression); /* such as signal=INT */

static inline bool option_argument_is_optional(const struct option_row *row)
{
    return row->argument && starts_with(row->argument, "[=");
}

/* Refuses any option that was given and is neither named nor about where output goes and its
 * format. Each is named by its first long name, or else its letter, with spaces between. */
struct error *options_allow_only(const struct options *options, const char *mode,
                                 const char *names) MUST_CHECK;

/* hang.c */
extern const struct option_group hang_options;
struct error *hang_choose_action(struct options *options) MUST_CHECK;

/* heap_check.c */
struct error *heap_check_settle(struct options *options) MUST_CHECK;

/* target.c */
struct error *options_add_pids(struct options *options, const char *list) MUST_CHECK;

/* profile.c */
extern const struct option_group profile_options;
struct error *options_add_folded(struct options *options, const char *path) MUST_CHECK;

/* settle.c: checks the options against each other, and works out what they imply. */
struct error *options_settle(struct options *options) MUST_CHECK;

#endif
