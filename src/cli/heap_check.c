#include "cli/heap_check.h"

#include "guard/guard.h"
#include "output/json.h"
#include "report/heap_errors.h"

struct heap_check {
    struct outputs *outputs;
    struct unwinder *unwinder;
    struct extension *guard;
    struct heap_errors errors;
};

/* At once, since the program may be about to hang or crash. */
static void write_lines(struct heap_check *check, const struct buffer *lines)
{
    struct log *log = &check->outputs->logs.shared;

    if (lines->length == 0)
        return;
    if (check->errors.json)
        json_begin_line(log);
    buffer_add_bytes(&log->stream->buffer, lines->bytes, lines->length);
    stream_commit(log->stream);
    stream_set_flush(&check->outputs->streams);
}

static void on_found(void *context, const struct heap_error *error)
{
    struct heap_check *check = context;
    auto_buffer struct buffer lines = {0};

    heap_errors_add(&check->errors, error, &lines);
    write_lines(check, &lines);
}

struct heap_check *heap_check_new(struct outputs *outputs)
{
    const struct options *options = outputs->options;

    if (!options->heap_check || options->heap.checks_frees)
        return NULL;

    struct heap_check *check = NEW(struct heap_check);
    struct unwinder_options unwinding = {options->unwinding.frame_limit, .sources = true,
                                         .inlines = true, .bare_names = true};
    *check = (struct heap_check){outputs, outputs_new_unwinder(outputs, unwinding),
                                 .errors = {options->json, options->decoding.verbose}};
    check->guard =
        guard_new(&(struct guard_options){options->heap.sample, check->unwinder, on_found, check});
    return check;
}

struct extension *heap_check_extension(const struct heap_check *check)
{
    return check->guard;
}

void heap_check_conclude(struct heap_check *check)
{
    struct heap_coverage coverage = guard_coverage(check->guard);
    auto_buffer struct buffer lines = {0};
    bool has_checked = guard_has_checked(check->guard);

    if (has_checked)
        heap_errors_add_summary(&check->errors, &coverage, &lines);
    else
        outputs_notice(check->outputs, "no heap was checked");
    write_lines(check, &lines);
    check->outputs->found_faults |= !has_checked || heap_errors_were_found(&check->errors);
}

void heap_check_free(struct heap_check *check)
{
    if (!check)
        return;
    guard_free(check->guard);
    heap_errors_free(&check->errors);
    unwinder_free(check->unwinder);
    free(check);
}
