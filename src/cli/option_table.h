/* Every option: its names, its help, and what it does. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "cli/options.h"

struct option_row {
    char letter;          /* 0 if none */
    const char *name;     /* NULL if none */
    const char *argument; /* what help calls it; NULL if it takes none */
    const char *help;     /* a heading, in a row with no names */

    /* Either a function, or the offset in struct options of a flag to set or a count to raise. */
    struct error *(*apply)(struct options *options, const char *argument);
    size_t flag, count;
};

extern const struct option_row option_table[];
extern const size_t option_count;

void print_help(FILE *out);

#endif
