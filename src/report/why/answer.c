/* Chooses the failures to show, and writes them. */
#include "output/json_event.h"
#include "report/routine.h"
#include "report/why/inquiry.h"
#include "report/wording.h"
#include "report/wording_stack.h"

#include <inttypes.h>
#include <sys/wait.h>

enum { FAILURES_SHOWN = 20, LAST_RESORTS = 3, PLACES_SHOWN = 4, FRAMES_SHOWN = 12 };
enum { WIDEST_SUBJECT = 44, FEWEST_RETRIES = 3 };

static bool has_failed(const struct inquiry *inquiry)
{
    return inquiry->first_has_exited && inquiry->first_status != 0;
}

/* A process that keeps asking for a file of its own is waiting for it. */
static bool matters(const struct failure *failure, const struct inquiry *inquiry)
{
    if (failure->gravity == GRAVITY_SUSPECT)
        return failure->process_runs || failure->process_failed;
    if (failure->gravity == GRAVITY_PROBE && failure->signal)
        return failure->signal == SIGKILL && has_failed(inquiry);
    if (failure->gravity == GRAVITY_PROBE)
        return failure->process_runs && failure->is_absent && failure->count >= FEWEST_RETRIES &&
               !is_optional_path(failure->places.items[0]);
    return failure->gravity == GRAVITY_REAL;
}

static bool is_last_resort(const struct failure *failure)
{
    return failure->process_failed &&
           !((failure->intent & INTENT_PROBES) && is_system_path(failure->places.items[0]));
}

static bool are_alike(const struct failure *a, const struct failure *b)
{
    return a->error == b->error && a->signal == b->signal && strcmp(a->verb, b->verb) == 0 &&
           strcmp(a->subject, b->subject) == 0 && strcmp(a->cause, b->cause) == 0;
}

/* What several processes met is shown once, as the latest met it. */
static void choose(failure_list *chosen, struct failure *failure)
{
    vector_each(later, chosen) {
        if (are_alike(*later, failure)) {
            (*later)->count += failure->count;
            return;
        }
    }
    vector_push(chosen, failure);
}

/* The latest first. Sets *are_guesses if only probes are left to account for a failure. */
static failure_list choose_failures(const struct inquiry *inquiry, bool *are_guesses)
{
    const failure_list *all = &inquiry->failures.list;
    failure_list chosen = {0};

    for (size_t i = all->count; i-- > 0;)
        if (inquiry->report.context->verbose || matters(all->items[i], inquiry))
            choose(&chosen, all->items[i]);
    *are_guesses = chosen.count == 0 && has_failed(inquiry);
    for (size_t i = all->count; *are_guesses && chosen.count < LAST_RESORTS && i-- > 0;)
        if (is_last_resort(all->items[i]))
            choose(&chosen, all->items[i]);
    return chosen;
}

static size_t directory_length(const char *place)
{
    return (size_t)MAX(strrchr(place, '/') - place, 1);
}

/* Below each directory, the loader also tries one for each feature of the CPU. */
static bool is_variant(const struct failure *failure, const char *place)
{
    vector_each(other, &failure->places) {
        size_t length = directory_length(*other);
        if (length < directory_length(place) && strncmp(*other, place, length + 1) == 0)
            return strstr(failure->name, ".so");
    }
    return false;
}

static void add_search(struct buffer *out, const struct failure *failure)
{
    size_t shown = 0, count = failure->places.count;

    buffer_add(out, "not in ");
    vector_each(place, &failure->places) {
        if (shown == PLACES_SHOWN || is_variant(failure, *place))
            continue;
        buffer_add(out, shown == 0 ? "" : shown + 1 == count ? " or " : ", ");
        buffer_add_bytes(out, *place, directory_length(*place));
        shown++;
    }
    if (shown < count)
        buffer_add_format(out, " or %zu more", count - shown);
}

static void describe_searches(const failure_list *chosen)
{
    vector_each(each, chosen) {
        struct failure *failure = *each;
        struct buffer cause = {0};
        if (failure->places.count < 2)
            continue;
        add_search(&cause, failure);
        free(failure->subject);
        free(failure->cause);
        failure->subject = xstrdup(failure->name);
        failure->cause = buffer_text(&cause);
    }
}

static void add_label(struct buffer *out, const struct failure *failure)
{
    buffer_add(
        out,
        (failure->signal ? phrase_signal(failure->signal) : phrase_errno(failure->error)).text);
    if (*failure->verb && strcmp(failure->verb, "open") != 0)
        buffer_add_format(out, " %s", failure->verb);
    buffer_add(out, *failure->subject ? " " : "");
    wording_add_name(out, failure->subject);
}

static size_t label_width(const failure_list *chosen, size_t shown)
{
    auto_buffer struct buffer label = {0};
    size_t width = 0;

    for (size_t i = 0; i < shown; i++, label.length = 0) {
        add_label(&label, chosen->items[i]);
        width = label.length <= WIDEST_SUBJECT ? MAX(width, label.length) : width;
    }
    return width;
}

static void add_frames(struct buffer *out, const struct stack *stack)
{
    size_t count = stack_own_end(stack) ?: stack->count;

    for (size_t i = 0; i < MIN(count, FRAMES_SHOWN); i++) {
        buffer_add(out, i == 0 ? "    at " : "     < ");
        wording_add_frame(out, &stack->frames[i], true);
        buffer_add(out, i + 1 == FRAMES_SHOWN && i + 1 < count ? " < ...\n" : "\n");
    }
}

static void add_failure(struct buffer *out, const struct inquiry *inquiry,
                        const struct failure *failure, size_t width)
{
    bool is_another = !failure->signal && strcmp(failure->process_name, inquiry->first_name) != 0;
    size_t start = out->length;

    add_label(out, failure);
    buffer_add_repeated(out, ' ', 2 + width - MIN(out->length - start, width));
    wording_add_name(out, failure->cause);
    if (is_another || failure->count > 1) {
        buffer_add(out, "  [");
        wording_add_name(out, is_another ? failure->process_name : "");
        if (failure->count > 1)
            buffer_add_format(out, "%s%" PRIu64 " times", is_another ? ", " : "", failure->count);
        buffer_add_char(out, ']');
    }
    buffer_add_char(out, '\n');
    if (failure->stack)
        add_frames(out, failure->stack);
}

static void add_outcome(struct buffer *out, const struct inquiry *inquiry)
{
    int status = inquiry->first_status;

    wording_add_name(out, *inquiry->first_name ? inquiry->first_name : "The command");
    if (!inquiry->first_has_exited)
        buffer_add(out, " is still running");
    else if (WIFEXITED(status))
        buffer_add_format(out, " exited with %d", WEXITSTATUS(status));
    else
        buffer_add_format(out, " was killed by %s", phrase_signal(WTERMSIG(status)).text);
}

static void add_text(struct buffer *out, const struct inquiry *inquiry, const failure_list *chosen,
                     bool are_guesses)
{
    size_t shown =
        inquiry->report.context->verbose ? chosen->count : MIN(chosen->count, FAILURES_SHOWN);
    size_t width = label_width(chosen, shown);

    add_outcome(out, inquiry);
    buffer_add(out, chosen->count == 0 ? ". Nothing failed that was left unresolved.\n"
                    : are_guesses ? ". Only lookups that are often harmless failed; the latest:\n"
                                  : ". Unresolved, latest first:\n");
    for (size_t i = 0; i < shown; i++)
        add_failure(out, inquiry, chosen->items[i], width);
    if (shown < chosen->count)
        buffer_add_format(out, "%zu more came earlier; -v lists them.\n", chosen->count - shown);
    if (inquiry->failures.forgotten > 0)
        buffer_add_format(out, "%" PRIu64 " older ones were not kept.\n",
                          inquiry->failures.forgotten);
}

static void add_json_failure(struct json_writer *writer, struct buffer *out,
                             const struct failure *failure, bool is_harmless)
{
    struct value *places = value_new(&writer->scratch, VALUE_ARRAY);

    json_begin_object(out, "failure");
    json_add_time_member(out, "time", failure->time);
    json_add_number_member(out, "pid", failure->pid);
    json_add_bytes_member(writer, out, "comm", failure->process_name);
    json_add_text_member(out, "name", failure->call);
    json_add_text_member(out, "errno", failure->signal ? NULL : phrase_errno(failure->error).text);
    json_add_text_member(out, "signal",
                         failure->signal ? phrase_signal(failure->signal).text : NULL);
    json_add_bytes_member(writer, out, "subject", failure->subject);
    vector_each(place, &failure->places)
        value_add(places, NULL, value_bytes(&writer->scratch, *place, strlen(*place)));
    json_add_value_member(writer, out, "tried", places);
    json_add_bytes_member(writer, out, "cause", failure->cause);
    json_add_number_member(out, "count", (int64_t)failure->count);
    json_add_bool_member(out, "often_harmless", is_harmless);
    json_add_stack_member(writer, out, failure->stack);
    json_end_object(writer, out);
}

static void add_json(struct buffer *out, const struct inquiry *inquiry, const failure_list *chosen)
{
    struct json_writer writer = {0};

    vector_each(failure, chosen)
        add_json_failure(&writer, out, *failure, !matters(*failure, inquiry));
    json_begin_object(out, "outcome");
    json_add_bytes_member(&writer, out, "comm", inquiry->first_name);
    json_add_outcome_members(&writer, out, inquiry->first_has_exited, inquiry->first_status);
    json_add_number_member(out, "failures", (int64_t)chosen->count);
    json_add_number_member(out, "forgotten", (int64_t)inquiry->failures.forgotten);
    json_end_object(&writer, out);
    json_writer_free(&writer);
}

void inquiry_write_answer(struct inquiry *inquiry)
{
    auto_buffer struct buffer out = {0};
    bool are_guesses;
    failure_list chosen = choose_failures(inquiry, &are_guesses);

    describe_searches(&chosen);
    if (inquiry->report.context->json)
        add_json(&out, inquiry, &chosen);
    else
        add_text(&out, inquiry, &chosen, are_guesses);
    report_write(&inquiry->report, &out);
    vector_free(&chosen);
}
