#include "cli/fast.h"

#include "decode/transfer.h"

#include <inttypes.h>

/* An id may mean another task by the time that its call is decoded. */
static bool has_task_role(const struct type *type)
{
    return type && type->role >= ROLE_PID;
}

static bool names_tasks(const struct call_desc *desc)
{
    const struct signature *signature = desc->signature;
    bool names = has_task_role(signature->result) || (desc->classes & CLASS_PROCESS);

    for (size_t i = 0; i < signature->argument_count; i++)
        names |= has_task_role(signature->arguments[i].type);
    return names;
}

static bool is_dumped(const struct options *options, const struct call_desc *desc)
{
    enum direction direction =
        transfer_direction(&(struct call){.abi = abis, .desc = desc, .name = desc->name});

    return direction != DIRECTION_NONE &&
           !number_set_is_empty(direction == DIRECTION_READ ? &options->text.dump_reads
                                                            : &options->text.dump_writes);
}

static void choose_stopping(const struct options *options, struct fast_options *fast)
{
    const struct report_needs *needs = options->reports.needs;

    fast->functions_stop = options->stacks || options->call_limit;
    for (size_t i = 0; i < abis->syscall_count; i++) {
        const struct call_desc *desc = abis->syscalls[i];
        fast->stopping.described[abis->index][desc->index] =
            fast->functions_stop || is_dumped(options, desc) ||
            (options->decoding.pids && names_tasks(desc));
    }
    vector_each(injection, &options->engine.injections)
        syscall_set_add(&fast->stopping, &(*injection)->syscalls);
    vector_each(trigger, &options->cores.triggers) {
        if (trigger->syscalls)
            syscall_set_add(&fast->stopping, trigger->syscalls);
        else
            fast->functions_stop |= trigger->kind == TRIGGER_CALL;
    }
    if (needs) {
        syscall_set_add(&fast->stopping, &needs->stacks);
        syscall_set_add(&fast->stopping, &needs->model.live);
        fast->limits.string_limit = MAX(fast->limits.string_limit, needs->string_limit);
    }
}

struct bypass *fast_open(struct outputs *outputs)
{
    const struct options *options = outputs->options;
    const struct decode_options *decoding = &options->decoding;
    bool identifies = !subjects_are_empty(&options->subjects) ||
                      options->reports.count > (options->heap.settings.link != NULL);
    struct bypass *bypass = NULL;

    if (!options->fast)
        return NULL;

    struct fast_options fast = {
        .selected = &options->engine.syscalls,
        .decodes = outputs->log || identifies,
        .limits = {decoding->string_limit, decoding->array_limit,
                   decoding->verbose || decoding->abbreviated_calls ||
                       !subjects_are_empty(&options->subjects)},
        .describes_fds = identifies || (outputs->log && decoding->fds),
        .is_implied = options->heap.implies_fast,
    };
    choose_stopping(options, &fast);

    struct error *error = fast_new(&fast, &bypass);
    if (error && !fast.is_implied) {
        auto_free char *text = xasprintf("--fast: tracing the ordinary way: %s", error->message);
        outputs_notice(outputs, text);
    }
    error_free(error);
    return bypass;
}

void fast_tell_counts(struct outputs *outputs, const struct bypass *bypass)
{
    if (!bypass || !outputs->options->debug)
        return;

    struct fast_counts counts = fast_count(bypass);
    auto_free char *text = xasprintf("--fast: %" PRIu64 " calls recorded in process, %" PRIu64
                                     " passed over in process, %" PRIu64 " took ordinary stops",
                                     counts.recorded, counts.passed, counts.stopped);
    outputs_notice(outputs, text);
}
