/* trace's own command lines, with files in memory for their input and output. */
#ifndef FUZZ_COMMAND_H
#define FUZZ_COMMAND_H

#include "cli/options.h"
#include "fuzz.h"

struct command_line {
    const char *words;       /* INPUT stands for the input file; with none, a program is added */
    struct options *options; /* NULL until it is used */
    struct arena arena;
};

/* Fills the input file, and empties the output. */
const struct options *command_begin(struct command_line *command, struct input input);

/* As text or as JSON, whichever the options ask for. */
void command_check_output(const struct options *options);

/* A report uses up its options, so they must be parsed again for the next run. */
void command_forget(struct command_line *command);

#endif
