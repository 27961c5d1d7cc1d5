/* A series of syscalls with any registers and memory, through the model and into the reports. */
#include "tests/fuzz/run.h"

enum { MAX_CALLS = 12 };

static struct command_line commands[] = {
    {"--files --net --tree --why"},
    {"--files --net --tree --why --json"},
    {"--files --net --tree --why -v"},
    {"--leaks=fd"},
    {"--leaks=fd --json"},
    {"-c --hist"},
    {"-c --hist --json"},
    {"--format=otlp"},
};

void fuzz(struct input input)
{
    struct command_line *command = &TAKE_ONE_OF(&input, commands);
    const struct abi *abi = take_abi(&input);
    size_t count = take_number(&input, 1) % (MAX_CALLS + 1);
    struct call calls[MAX_CALLS];
    struct tracee tracee;
    struct run run;

    for (size_t i = 0; i < count; i++) {
        const struct call_desc *desc = abi->syscalls[take_number(&input, 2) % abi->syscall_count];
        calls[i] = take_call(&input, abi, desc);
    }
    tracee_init(&tracee, &input);
    run_start(&run, command, &tracee);
    for (size_t i = 0; i < count; i++)
        run_call(&run, calls[i]);
    run_signal(&run);
    run_finish(&run);
    command_forget(command);
}
