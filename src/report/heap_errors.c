#include "report/heap_errors.h"

#include "base/text.h"
#include "output/json_event.h"
#include "report/wording.h"
#include "report/wording_stack.h"

#include <inttypes.h>

enum { FRAMES_SHOWN = 10 };

static const char *const kinds[] = {
    [HEAP_DOUBLE_FREE] = "double free",
    [HEAP_INVALID_FREE] = "invalid free",
    [HEAP_USE_AFTER_FREE] = "use after free",
    [HEAP_OVERFLOW] = "heap overflow",
};

static const char *const actions[] = {
    [HEAP_READ] = "read", [HEAP_WRITE] = "write", [HEAP_FREE] = "free", [HEAP_EXIT] = "exit"};

static void add_distance(struct buffer *out, uint64_t bytes, const char *direction)
{
    buffer_add_format(out, ", %" PRIu64 " byte%s %s", bytes, plural(bytes), direction);
}

static void add_position(struct buffer *out, const struct heap_error *error)
{
    remote_addr end = error->block + error->size;

    if (error->address < error->block)
        add_distance(out, error->block - error->address, "before");
    else if (error->address > end)
        add_distance(out, error->address - end, "past the end of");
    else if (error->address == error->block && error->kind == HEAP_DOUBLE_FREE)
        buffer_add(out, ",");
    else if (error->address == end)
        buffer_add(out, ", just past the end of");
    else if (error->address == error->block)
        buffer_add(out, ", the start of");
    else
        add_distance(out, error->address - error->block, "into");
    buffer_add_format(out, " a block of %" PRIu64 " byte%s", error->size, plural(error->size));
}

static void add_heading(struct buffer *out, const struct heap_error *error)
{
    bool is_access = error->action < HEAP_FREE || error->kind == HEAP_OVERFLOW;

    buffer_add_format(out, "%s: ", kinds[error->kind]);
    if (is_access)
        buffer_add(out, error->action == HEAP_READ ? "read at " : "write at ");
    buffer_add_format(out, "%#" PRIx64, error->address);
    if (error->block) {
        add_position(out, error);
    } else if (error->place) {
        buffer_add(out, " is ");
        wording_add_name(out, error->place);
    }
    buffer_add(out, ", in ");
    wording_add_name(out, error->process);
    buffer_add_format(out, " (%d)\n", error->pid);
}

static void add_moment(struct buffer *out, const char *verb, struct heap_moment moment,
                       bool is_whole)
{
    const struct stack *stack = moment.stack;

    if (!stack)
        return;
    buffer_add_format(out, "  %s", verb);
    if (moment.tid)
        buffer_add_format(out, " by thread %d", moment.tid);
    buffer_add(out, ":\n");

    size_t end = is_whole ? stack->count : stack_own_end(stack) ?: stack->count;
    size_t shown = is_whole ? end : MIN(end, FRAMES_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        const struct stack_frame *frame = &stack->frames[i];
        buffer_add(out, "    ");
        wording_add_frame(out, frame, is_whole || !frame_is_in_runtime(frame));
        buffer_add_char(out, '\n');
    }
    if (shown < end || (end == stack->count && stack->end != STACK_COMPLETE))
        buffer_add(out, "    ...\n");
}

static const char *fault_verb(const struct heap_error *error)
{
    if (error->action < HEAP_FREE)
        return error->action == HEAP_READ ? "read" : "written";
    if (error->kind == HEAP_OVERFLOW)
        return error->action == HEAP_FREE ? "found when freed" : "found at exit";
    return error->kind == HEAP_DOUBLE_FREE ? "freed again" : "freed";
}

static void add_text(struct buffer *out, const struct heap_error *error, bool is_whole)
{
    add_heading(out, error);
    add_moment(out, fault_verb(error), error->fault, is_whole);
    add_moment(out, error->action == HEAP_FREE ? "first freed" : "freed", error->freed, is_whole);
    add_moment(out, "allocated", error->allocated, is_whole);
    buffer_add_char(out, '\n');
}

static void add_json_moment(struct json_writer *writer, struct buffer *out, const char *tid_key,
                            const char *stack_key, struct heap_moment moment)
{
    json_add_known_member(out, tid_key, moment.tid, moment.tid != 0);
    json_add_named_stack_member(writer, out, stack_key, moment.stack);
}

static void add_json_address(struct buffer *out, const char *key, remote_addr address)
{
    json_add_key(out, key);
    if (address)
        json_add_address(out, address);
    else
        buffer_add(out, "null");
}

static void add_json(struct buffer *out, const struct heap_error *error)
{
    static const char *const keys[] = {[HEAP_DOUBLE_FREE] = "double_free",
                                       [HEAP_INVALID_FREE] = "invalid_free",
                                       [HEAP_USE_AFTER_FREE] = "use_after_free",
                                       [HEAP_OVERFLOW] = "heap_overflow"};
    struct json_writer writer = {0};

    json_begin_object(out, "heap_error");
    json_add_text_member(out, "kind", keys[error->kind]);
    json_add_text_member(out, "found_at", actions[error->action]);
    json_add_number_member(out, "pid", error->pid);
    json_add_bytes_member(&writer, out, "comm", error->process);
    add_json_address(out, "address", error->address);
    add_json_address(out, "block", error->block);
    json_add_known_member(out, "size", (int64_t)error->size, error->block != 0);
    json_add_bytes_member(&writer, out, "place", error->place);
    add_json_moment(&writer, out, "tid", "stack", error->fault);
    add_json_moment(&writer, out, "freed_tid", "freed_stack", error->freed);
    add_json_moment(&writer, out, "allocated_tid", "allocated_stack", error->allocated);
    json_end_object(&writer, out);
    json_writer_free(&writer);
}

void heap_errors_add(struct heap_errors *errors, const struct heap_error *error, struct buffer *out)
{
    uint64_t hash = heap_error_hash(error);

    if (map_get(&errors->seen, hash)) {
        errors->repeats++;
        return;
    }
    map_put(&errors->seen, hash, errors);
    errors->counts[error->kind]++;
    if (errors->json)
        add_json(out, error);
    else
        add_text(out, error, errors->verbose);
}

static void add_counts(struct buffer *out, const struct heap_errors *errors)
{
    const char *separator = " (";

    if (!heap_errors_were_found(errors)) {
        buffer_add(out, "No heap errors");
        return;
    }
    buffer_add_format(out, "%zu heap error%s", errors->seen.count, plural(errors->seen.count));
    for (size_t kind = 0; kind < HEAP_ERROR_KINDS; kind++) {
        if (errors->counts[kind] == 0)
            continue;
        buffer_add_format(out, "%s%" PRIu64 " %s", separator, errors->counts[kind], kinds[kind]);
        separator = ", ";
    }
    buffer_add_char(out, ')');
    if (errors->repeats > 0)
        buffer_add_format(out, " and %" PRIu64 " repeat%s", errors->repeats,
                          plural(errors->repeats));
}

/* Never rounded up to the whole. */
static struct phrase phrase_share(uint64_t part, uint64_t whole)
{
    double share = 100.0 * (double)part / (double)whole;

    return part >= whole ? phrase("100%%")
           : share >= 1  ? phrase("%.1f%%", MIN(share, 99.9))
                         : phrase("%.2g%%", share);
}

static void add_coverage(struct buffer *out, const struct heap_coverage *coverage)
{
    if (coverage->frees_only)
        buffer_add(out, "Only frees were checked: checking reads and writes needs a command that "
                        "trace starts, on x86_64");
    else if (coverage->allocations == 0)
        buffer_add(out, "Nothing was allocated");
    else
        buffer_add_format(out, "Guarded %" PRIu64 " of %" PRIu64 " allocation%s (%s)",
                          coverage->guarded, coverage->allocations, plural(coverage->allocations),
                          phrase_share(coverage->guarded, coverage->allocations).text);
    if (coverage->pool_was_full)
        buffer_add(out, "; the pool was full for the rest");
    if (coverage->unchecked > 0)
        buffer_add_format(out, "; %" PRIu64 " program%s went unchecked", coverage->unchecked,
                          plural(coverage->unchecked));
}

static void add_json_summary(struct buffer *out, const struct heap_errors *errors,
                             const struct heap_coverage *coverage)
{
    bool guards = !coverage->frees_only;

    json_begin_object(out, "heap_check");
    json_add_number_member(out, "errors", (int64_t)errors->seen.count);
    json_add_number_member(out, "repeats", (int64_t)errors->repeats);
    json_add_bool_member(out, "frees_only", coverage->frees_only);
    json_add_known_member(out, "allocations", (int64_t)coverage->allocations, guards);
    json_add_known_member(out, "guarded", (int64_t)coverage->guarded, guards);
    json_add_bool_member(out, "pool_was_full", coverage->pool_was_full);
    json_add_number_member(out, "unchecked_programs", (int64_t)coverage->unchecked);
    buffer_add(out, "}\n");
}

void heap_errors_add_summary(const struct heap_errors *errors, const struct heap_coverage *coverage,
                             struct buffer *out)
{
    if (errors->json) {
        add_json_summary(out, errors, coverage);
        return;
    }
    add_counts(out, errors);
    buffer_add(out, ". ");
    add_coverage(out, coverage);
    buffer_add(out, ".\n");
}

void heap_errors_free(struct heap_errors *errors)
{
    map_free(&errors->seen);
}
