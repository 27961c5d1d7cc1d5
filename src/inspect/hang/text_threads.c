/* The first part of the text: each process, and its threads with their calls and stacks. */
#include "inspect/hang/folds.h"
#include "inspect/hang/frames.h"
#include "inspect/hang/output.h"
#include "inspect/hang/phrases.h"
#include "output/text_value.h"
#include "report/wording.h"

#include <inttypes.h>

#define DETAIL "      "

enum { MAX_THREADS_NAMED = 8, MAX_CHANNELS_SHOWN = 8 };

static void add_state_and_place(struct buffer *out, const struct survey *survey,
                                const struct surveyed_thread *thread)
{
    phrase_add_state(out, survey, thread);
    buffer_add_format(out, "\n%d", thread->shot->signal);
    for (size_t i = 0; thread->stack && i < thread->stack->count; i++) {
        const struct stack_frame *frame = &thread->stack->frames[i];
        buffer_add_format(out, " %s %" PRIx64, frame->module ?: "",
                          frame->module ? frame->offset : frame->pc);
    }
}

static void add_state_place_and_descriptors(struct buffer *out, const struct survey *survey,
                                            const struct surveyed_thread *thread)
{
    add_state_and_place(out, survey, thread);
    vector_each(channel, &thread->wait.channels)
        buffer_add_format(out, " fd %d", channel->fd);
}

/* A name is given once for a run of threads that have it. */
static void add_names(struct buffer *out, const struct survey *survey, const thread_list *threads)
{
    size_t named = threads->count > MAX_THREADS_NAMED + 1 ? MAX_THREADS_NAMED : threads->count;

    for (size_t i = 0; i < named; i++) {
        const struct snapshot_thread *shot = threads->items[i]->shot;
        buffer_add(out, i > 0 ? ", " : "");
        if (i == 0 || strcmp(shot->name, threads->items[i - 1]->shot->name) != 0) {
            phrase_add_thread_name(out, survey, threads->items[i]);
            buffer_add_char(out, ' ');
        }
        buffer_add_signed(out, shot->tid);
    }
    if (named < threads->count)
        buffer_add_format(out, " and %zu more", threads->count - named);
}

static void add_call(struct buffer *out, const struct surveyed_thread *thread)
{
    struct text_progress progress = {0};

    if (!thread->decoded)
        return;
    buffer_add_format(out, DETAIL "%s(", thread->call.name);
    text_add_arguments(out, &(struct text_style){0}, thread->decoded->arguments, false, &progress);
    if (!progress.complete)
        buffer_add(out, strchr(" (", out->bytes[out->length - 1]) ? "..." : ", ...");
    buffer_add(out, ")\n");
}

static void add_polled(struct buffer *out, const struct survey *survey, const struct wait *wait)
{
    size_t count = wait->channels.count + wait->more_channels,
           shown = MIN(count, MAX_CHANNELS_SHOWN);

    for (size_t i = 0; i < shown && count > 1; i++) {
        buffer_add(out, DETAIL "  ");
        phrase_add_channel(out, survey, &wait->channels.items[i]);
        buffer_add_char(out, '\n');
    }
    if (shown < count)
        buffer_add_format(out, DETAIL "  and %zu more\n", count - shown);
}

static void add_stack(struct buffer *out, const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        buffer_add(out, DETAIL "> ");
        phrase_add_frame(out, &stack->frames[i]);
        buffer_add_char(out, '\n');
    }
    if (stack->end != STACK_COMPLETE)
        buffer_add(out, stack->count > 0 ? DETAIL "> ...\n" : DETAIL "> (no stack)\n");
}

static void add_fold(struct buffer *out, const struct survey *survey, const thread_list *threads)
{
    const struct surveyed_thread *first = threads->items[0];

    buffer_add(out, "  ");
    if (threads->count > 1)
        buffer_add_format(out, "%zu threads (", threads->count);
    add_names(out, survey, threads);
    buffer_add(out, threads->count > 1 ? "): " : ": ");
    phrase_add_state(out, survey, first);
    if (first->shot->signal)
        buffer_add_format(out, "; got %s", phrase_signal(first->shot->signal).text);
    buffer_add_char(out, '\n');
    add_call(out, first);
    add_polled(out, survey, &first->wait);
    add_stack(out, first->stack);
}

/* A process is known by its first thread. */
static void add_likeness(struct buffer *out, const struct survey *survey,
                         const struct surveyed_thread *first)
{
    const struct surveyed_process *process = first->process;

    buffer_add_format(out, "%d %d %s", process->is_outsider ? -process->pid : process->parent,
                      process->is_unresponsive, process->name);
    vector_each(thread, &process->threads)
        add_state_and_place(out, survey, *thread);
}

static void add_heading(struct buffer *out, const struct survey *survey,
                        const struct surveyed_process *process)
{
    buffer_add_format(out, "process %d ", process->pid);
    wording_add_name(out, process->name);
    if (process->is_outsider)
        buffer_add(out, ", which is waited for");
    else if (survey_process(survey, process->parent) && process != survey->processes.items[0])
        buffer_add_format(out, ", child of %d", process->parent);
    if (process->threads.count > 1)
        buffer_add_format(out, ", %zu threads", process->threads.count);
    if (!process->snapshot)
        buffer_add(out, process->has_exited ? ": has exited" : ": we may not look into it");
    else if (process->is_unresponsive)
        buffer_add(out, ": its memory or its program's files do not answer");
}

static void add_likes(struct buffer *out, const thread_list *firsts)
{
    if (firsts->count > 1)
        buffer_add_format(out, "; and %zu like it:", firsts->count - 1);
    for (size_t i = 1; i < MIN(firsts->count, MAX_THREADS_NAMED + 1); i++)
        buffer_add_format(out, " %d", firsts->items[i]->process->pid);
    buffer_add(out, firsts->count > MAX_THREADS_NAMED + 1 ? " ...\n" : "\n");
}

static void add_threads(struct buffer *out, const struct survey *survey,
                        const struct surveyed_process *process)
{
    thread_list reported = {0};

    vector_each(thread, &process->threads)
        if (thread_is_reported(*thread))
            vector_push(&reported, *thread);

    fold_list folds = folds_gather(survey, &reported, add_state_place_and_descriptors);
    vector_each(fold, &folds)
        add_fold(out, survey, &(*fold)->threads);
    folds_free(&folds);
    vector_free(&reported);
}

void survey_add_threads_text(struct buffer *out, const struct survey *survey)
{
    thread_list firsts = {0};

    vector_each(process, &survey->processes)
        if (process_is_reported(*process) && (*process)->threads.count > 0)
            vector_push(&firsts, (*process)->threads.items[0]);

    fold_list folds = folds_gather(survey, &firsts, add_likeness);
    vector_each(fold, &folds) {
        add_heading(out, survey, (*fold)->threads.items[0]->process);
        add_likes(out, &(*fold)->threads);
        add_threads(out, survey, (*fold)->threads.items[0]->process);
    }
    vector_each(process, &survey->processes)
        if (process_is_reported(*process) && (*process)->threads.count == 0) {
            add_heading(out, survey, *process);
            buffer_add_char(out, '\n');
        }
    folds_free(&folds);
    vector_free(&firsts);
}
