/* The debug information of an ELF file: lines, inlined calls, and prototypes to decode calls by. */
#include "tests/fuzz/binary.h"
#include "tests/fuzz/run.h"

#include "prototype/prototypes.h"

static struct command_line commands[] = {{"-v"}, {"--json"}};
static struct binary binary;

struct maps __wrap_maps_read(pid_t tid UNUSED)
{
    struct maps maps = {0};

    vector_push(&maps.mappings, binary.maps.mappings.items[0]);
    return maps;
}

int __wrap_mapping_open(pid_t tid UNUSED, const struct mapping *mapping)
{
    return binary.view.open(&binary.view, mapping);
}

static void call_functions(struct input input)
{
    struct prototypes *prototypes = prototypes_new(check_warning, NULL);
    struct command_line *command = &commands[input.size % COUNT_OF(commands)];
    struct call call = as_function(take_call(&input, binary.image->abi, NULL));
    struct tracee tracee;
    struct run run;

    tracee_init(&tracee, &input);
    run_start(&run, command, &tracee);
    vector_each(function, &binary.symbols.functions) {
        call.desc = prototypes_find(
            prototypes, &(struct function_identity){.abi = call.abi,
                                                    .library = call.library,
                                                    .name = function->name,
                                                    .tid = NO_SUCH_TASK,
                                                    .address = BINARY_AT + function->address,
                                                    .bias = BINARY_AT,
                                                    .is_local = function->is_local});
        run_call(&run, call);
    }
    run_finish(&run);
    prototypes_free(prototypes);
}

void fuzz(struct input input)
{
    if (!binary_open(&binary, input))
        return;
    binary_unwind(&binary, (struct unwinder_options){1, .sources = true, .inlines = true});
    call_functions(input);
    binary_close(&binary);
}
