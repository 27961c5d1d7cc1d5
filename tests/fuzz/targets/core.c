/* A core file, with every question that can be asked of it. Its last byte picks the question. */
#include "tests/fuzz/command.h"

#include "cli/memory.h"

/* The addresses are those of seeds/write_core.c. */
static struct command_line commands[] = {
    {"--core INPUT"},
    {"--core INPUT --json"},
    {"--core INPUT --peek 0x20020 --peek *0x30010 --peek counter"},
    {"--core INPUT --json --peek 0x30000 --peek 0x202a0"},
    {"--core INPUT --refs 0x202a0 --depth 3"},
    {"--core INPUT --json --refs 0x202d0 --at-offset 8 --refs 0x10400"},
};

void fuzz(struct input input)
{
    size_t choice = input.size > 0 ? input.bytes[input.size - 1] : 0;
    const struct options *options = command_begin(&commands[choice % COUNT_OF(commands)], input);

    refused(memory_run(options));
    command_check_output(options);
}
