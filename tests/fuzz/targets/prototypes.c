/* A user's file of descriptions, or an ltrace.conf. Its functions f, g and h are then called, with
 * the registers and memory that follow a NUL. */
#include "tests/fuzz/run.h"

#include "prototype/prototypes.h"

static struct command_line commands[] = {{"-q"}, {"--json"}, {"--ltrace"}, {"-v -X verbose"}};

static void call_functions(struct prototypes *prototypes, struct input *input)
{
    static const char *const names[] = {"f", "g", "h"};
    struct command_line *command = &TAKE_ONE_OF(input, commands);
    const struct abi *abi = take_abi(input);
    struct call call = as_function(take_call(input, abi, NULL));
    struct tracee tracee;
    struct run run;

    tracee_init(&tracee, input);
    run_start(&run, command, &tracee);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        call.desc =
            prototypes_find(prototypes, &(struct function_identity){abi, call.library, names[i]});
        if (call.desc)
            run_call(&run, call);
    }
    run_finish(&run);
}

void fuzz(struct input input)
{
    static struct memory_file file;
    struct prototypes *prototypes = prototypes_new(NULL, NULL);

    memory_file_fill(&file, take_part(&input, strnlen((const char *)input.bytes, input.size)));
    take_part(&input, 1);
    if (!refused(prototypes_load(prototypes, file.path)))
        call_functions(prototypes, &input);
    prototypes_free(prototypes);
}
