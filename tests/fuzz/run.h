/* A run of trace on an imagined program, from its command line to its output. */
#ifndef FUZZ_RUN_H
#define FUZZ_RUN_H

#include "cli/outputs.h"
#include "command.h"
#include "tracee.h"

struct run {
    struct outputs outputs;
    struct tracee *tracee;
};

void run_start(struct run *run, struct command_line *command, struct tracee *tracee);

/* The call has its outcome already. */
void run_call(struct run *run, struct call call);

/* Its siginfo is the start of the program's memory. */
void run_signal(struct run *run);

/* Ends the program, and checks the output. */
void run_finish(struct run *run);

#endif
