#include "cli/memory.h"

#include "base/text.h"
#include "cli/answer.h"
#include "cli/hang.h"
#include "cli/message.h"
#include "cli/visit.h"
#include "inspect/core/reader.h"
#include "inspect/live.h"
#include "inspect/memory/describe.h"
#include "inspect/memory/questions.h"
#include "inspect/stacks.h"
#include "output/json_syntax.h"
#include "report/wording.h"

#include <inttypes.h>

/* A shorter one goes unmentioned. */
#define NOTABLE_PAUSE (100 * MILLISECOND)

struct inquiry {
    struct visit visit;
    const struct options *options;
    struct unwinder *unwinder;
    struct buffer lines;
    remote_addr heap_damage;
};

static void warn(struct inquiry *inquiry, const char *text)
{
    message("%s", text);
    if (!inquiry->options->json)
        return;
    json_begin_object(&inquiry->lines, "warning");
    json_add_text_member(&inquiry->lines, "message", text);
    buffer_add(&inquiry->lines, "}\n");
}

static struct error *answer_question(struct answering *answering,
                                     const struct core_options *options,
                                     const struct memory_question *question)
{
    struct referrer_query query = {.depth = (unsigned)options->depth ?: 1,
                                   .has_offset = options->has_offset,
                                   .offset = options->offset,
                                   .is_cancelled = options->core_path ? NULL : visit_is_cancelled};
    struct error *error = answering_evaluate(answering, question->expression, &query.target);

    return error
               ?: question->is_refs ? answer_refs(answering, &query)
                                    : answer_peek(answering, query.target);
}

static struct error *answer_questions(struct visit *visit, struct snapshot *snapshot)
{
    struct inquiry *inquiry = CONTAINER_OF(visit, struct inquiry, visit);
    const struct options *options = inquiry->options;
    struct answering answering = {places_open(snapshot, inquiry->unwinder), options->json,
                                  options->decoding.string_limit, &inquiry->lines};
    struct error *error = NULL;

    vector_each(question, &options->cores.questions)
        error = error ?: answer_question(&answering, &options->cores, question);
    inquiry->heap_damage = blocks_damage(answering.places.blocks);
    places_close(&answering.places);
    return error;
}

static void add_json_introduction(struct buffer *out, struct snapshot *snapshot)
{
    const struct core_facts *facts = core_facts(snapshot);

    json_begin_object(out, "core");
    json_add_number_member(out, "pid", snapshot->pid);
    json_add_text_member(out, "command", facts->command);
    json_add_number_member(out, "threads", (int64_t)snapshot->threads.count);
    json_add_text_member(out, "signal", facts->signal ? phrase_signal(facts->signal).text : NULL);
    if (facts->signal)
        json_add_number_member(out, "tid", snapshot->threads.items[0].tid);
    if (facts->has_fault_address)
        json_add_address_member(out, "fault_address", facts->fault_address);
    buffer_add(out, "}\n");
}

static void add_introduction(struct buffer *out, struct snapshot *snapshot)
{
    const struct core_facts *facts = core_facts(snapshot);

    buffer_add_format(out, "Core of process %d (", snapshot->pid);
    wording_add_name(out, facts->command);
    buffer_add_format(out, "), with %zu thread%s\n", snapshot->threads.count,
                      plural(snapshot->threads.count));
    if (!facts->signal)
        return;
    buffer_add_format(out, "Thread %d got %s", snapshot->threads.items[0].tid,
                      phrase_signal(facts->signal).text);
    if (facts->has_fault_address)
        buffer_add_format(out, ", for the address 0x%" PRIx64, facts->fault_address);
    buffer_add_char(out, '\n');
}

static struct error *explain_core(struct inquiry *inquiry, struct snapshot *snapshot)
{
    if (snapshot->threads.count == 0)
        return error_new(
            "there are no threads to show; --peek and --refs can still read its memory");
    (inquiry->options->json ? add_json_introduction : add_introduction)(&inquiry->lines, snapshot);
    hang_add_core(&inquiry->lines, inquiry->options, snapshot);
    return NULL;
}

static struct error *read_core(struct inquiry *inquiry)
{
    const struct core_options *options = &inquiry->options->cores;
    struct snapshot *snapshot;
    struct error *error = core_open(options->core_path, &snapshot);

    if (error)
        return error;
    vector_each(problem, &core_facts(snapshot)->problems)
        warn(inquiry, *problem);
    error = options->questions.count > 0 ? answer_questions(&inquiry->visit, snapshot)
                                         : explain_core(inquiry, snapshot);
    snapshot->close(snapshot);
    return error;
}

/* Reading debug files can take longer than the search, and needs no pause. */
static void learn_stacks(struct unwinder *unwinder, pid_t pid)
{
    struct snapshot *running = live_snapshot(pid);

    if (!running)
        return;
    vector_each(thread, &running->threads)
        free(snapshot_stack(unwinder, running, thread));
    running->close(running);
}

static struct error *read_process(struct inquiry *inquiry)
{
    pid_t pid = inquiry->options->pids.items[0];

    if (cores_seek_referrers(&inquiry->options->cores))
        learn_stacks(inquiry->unwinder, pid);

    struct error *error = visit_process(&inquiry->visit, pid);
    nanoseconds pause = inquiry->visit.pause.duration;

    if (!error && pause >= NOTABLE_PAUSE)
        message("process %d was paused for %s; a core from --dump can be searched without that",
                pid, phrase_duration(pause).text);
    return error;
}

struct error *memory_run(const struct options *options)
{
    struct inquiry inquiry = {{.look = answer_questions}, options, places_new_unwinder()};
    struct error *error = options->cores.core_path ? read_core(&inquiry) : read_process(&inquiry);

    if (inquiry.heap_damage != 0) {
        auto_free char *text = xasprintf("the heap is damaged or unreadable at %#" PRIx64
                                         ", so the blocks after that are unknown",
                                         inquiry.heap_damage);
        warn(&inquiry, text);
    }
    if (inquiry.lines.length > 0) {
        struct error *output_error = answer_write(options, &inquiry.lines);
        if (error)
            report_error(output_error);
        error = error ?: output_error;
    }
    unwinder_free(inquiry.unwinder);
    buffer_free(&inquiry.lines);
    return error;
}
