/* The last part of the text: the findings, and who is left. */
#include "base/text.h"
#include "inspect/hang/folds.h"
#include "inspect/hang/frames.h"
#include "inspect/hang/output.h"
#include "inspect/hang/phrases.h"
#include "report/wording.h"

enum { LINE_WIDTH = 100, MAX_PADDED_WIDTH = 40, GAP = 6 };

static size_t count_processes(const thread_list *threads)
{
    size_t count = 0;

    for (size_t i = 0; i < threads->count; i++)
        count += i == 0 || threads->items[i]->process != threads->items[i - 1]->process;
    return count;
}

static void add_count(struct buffer *out, const thread_list *threads)
{
    size_t processes = count_processes(threads);

    if (processes > 1 && processes == threads->count)
        buffer_add_format(out, "%zu processes", processes);
    else if (processes > 1)
        buffer_add_format(out, "%zu threads in %zu processes", threads->count, processes);
    else
        buffer_add_format(out, "%zu thread%s", threads->count, plural(threads->count));
}

static void add_heading(struct buffer *out, const struct finding *finding)
{
    static const char *const titles[] = {
        [FINDING_DEADLOCK] = "DEADLOCK",
        [FINDING_ABANDONED] = "ABANDONED LOCK",
        [FINDING_STUCK] = "STUCK",
        [FINDING_STOPPED] = "STOPPED",
        [FINDING_UNINTERRUPTIBLE] = "UNINTERRUPTIBLE",
        [FINDING_SPINNING] = "SPINNING",
        [FINDING_WAITING] = "WAITING",
    };

    buffer_add_format(out, "%s: ", titles[finding->kind]);
    add_count(out, &finding->members);
    if (finding->escapes & ESCAPE_BY_TIMEOUT)
        buffer_add(out, ", until a timeout");
    if (finding->escapes & ESCAPE_BY_OTHER_THREAD)
        buffer_add(out, ", unless another of their threads steps in");
    if (finding->kind == FINDING_STUCK)
        buffer_add(out, ", with no timeout and no thread free to end the wait");
    if (finding->kind == FINDING_SPINNING)
        buffer_add_format(out, ", never asleep in %s", phrase_duration(WATCH_TIME).text);
    buffer_add_char(out, '\n');
}

/* The table of a finding's members. Escaped text has no tabs, so those can part its columns. */

static void add_place_and_state(struct buffer *out, const struct survey *survey,
                                const struct surveyed_thread *thread)
{
    phrase_add_place(out, thread->stack, '\t');
    buffer_add_char(out, '\t');
    phrase_add_state(out, survey, thread);
}

static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;

    for (size_t i = 0; i < length; i++)
        width += (text[i] & 0xc0) != 0x80;
    return width;
}

static void add_aligned(struct buffer *out, const char *rows)
{
    enum { COLUMNS = 5 };
    static const char *const gaps[COLUMNS] = {"  ", " ", "  ", " ", "  "};
    size_t widths[COLUMNS] = {0};

    for (int pass = 0; pass < 2; pass++) {
        size_t column = 0;
        for (const char *cell = rows; *cell; column = (column + 1) % COLUMNS) {
            size_t length = strcspn(cell, "\t\n"), width = width_of(cell, length);
            if (width <= MAX_PADDED_WIDTH)
                widths[column] = MAX(widths[column], width);
            if (pass > 0 && MAX(widths[column], width) > 0) {
                buffer_add(out, gaps[column]);
                buffer_add_bytes(out, cell, length);
                if (cell[length] == '\n')
                    buffer_add_char(out, '\n');
                else
                    buffer_add_repeated(out, ' ', widths[column] - MIN(widths[column], width));
            }
            cell += length + 1;
        }
    }
}

static void add_members(struct buffer *out, const struct survey *survey,
                        const struct finding *finding)
{
    fold_list folds = folds_gather(survey, &finding->members, add_place_and_state);
    auto_buffer struct buffer rows = {0};

    vector_each(fold, &folds) {
        const thread_list *threads = &(*fold)->threads;
        phrase_add_thread_name(&rows, survey, threads->items[0]);
        buffer_add_format(&rows, "\t%d", threads->items[0]->shot->tid);
        if (threads->count > 1)
            buffer_add_format(&rows, " and %zu more", threads->count - 1);
        buffer_add_format(&rows, "\t%s\n", (*fold)->key);
    }
    add_aligned(out, buffer_text(&rows));
    folds_free(&folds);
}

/* Lists of threads. */

static void add_idleness(struct buffer *out, const struct survey *survey UNUSED,
                         const struct surveyed_thread *thread)
{
    if (wait_is_in_memory(thread->wait.kind)) {
        buffer_add(out, " on ");
        phrase_add_object(out, &thread->wait);
    } else if (thread->call.name) {
        buffer_add_format(out, " in %s", thread->call.name);
    }
}

static void add_dependence(struct buffer *out, const struct survey *survey,
                           const struct surveyed_thread *thread)
{
    buffer_add(out, " (");
    phrase_add_state(out, survey, thread);
    buffer_add_char(out, ')');
}

static void add_nothing(struct buffer *out UNUSED, const struct survey *survey UNUSED,
                        const struct surveyed_thread *thread UNUSED)
{
}

/* On one line if that fits, and else on one for each. */
static void add_list(struct buffer *out, const struct survey *survey, const char *label,
                     const thread_list *threads, fold_key *key)
{
    fold_list folds = folds_gather(survey, threads, key);
    auto_buffer struct buffer items = {0};

    vector_each(fold, &folds) {
        buffer_add_char(&items, '\n');
        if ((*fold)->threads.count == 1)
            phrase_add_thread(&items, survey, (*fold)->threads.items[0]);
        else
            add_count(&items, &(*fold)->threads);
        buffer_add(&items, (*fold)->key);
    }

    bool fits = folds.count == 1 || strlen(label) + items.length + folds.count <= LINE_WIDTH;
    if (folds.count > 0)
        buffer_add(out, label);
    for (size_t i = 0; i < items.length; i++) {
        if (items.bytes[i] != '\n')
            buffer_add_char(out, items.bytes[i]);
        else
            buffer_add(out, !fits ? "\n  " : i > 0 ? ", " : " ");
    }
    buffer_add(out, folds.count > 0 ? "\n" : "");
    folds_free(&folds);
}

static void add_rest(struct buffer *out, const struct survey *survey, bool is_idle)
{
    thread_list all = survey_threads(survey), chosen = {0};
    const char *label = is_idle ? "idle:" : survey->is_live ? "active:" : "running:";

    vector_each(thread, &all)
        if (!(*thread)->finding && thread_is_reported(*thread) &&
            ((*thread)->condition == CONDITION_BLOCKED) == is_idle)
            vector_push(&chosen, *thread);
    add_list(out, survey, label, &chosen, is_idle ? add_idleness : add_nothing);
    vector_free(&chosen);
    vector_free(&all);
}

static void add_signalled(struct buffer *out, const struct survey *survey)
{
    vector_each(process, &survey->processes)
        vector_each(thread, &(*process)->threads) {
            if (!(*thread)->shot->signal || survey->is_live)
                continue;
            phrase_add_thread_name(out, survey, *thread);
            buffer_add_format(out, " %d got %s in ", (*thread)->shot->tid,
                              phrase_signal((*thread)->shot->signal).text);
            phrase_add_place(out, (*thread)->stack, ' ');
            buffer_add_char(out, '\n');
        }
}

void survey_add_verdict_text(struct buffer *out, const struct survey *survey)
{
    auto_buffer struct buffer last = {0}, idle = {0};

    add_signalled(out, survey);
    if (survey->findings.count == 0 || survey->findings.items[0]->kind > FINDING_STUCK)
        buffer_add(out, "No deadlock found.\n");
    vector_each(finding, &survey->findings) {
        buffer_add(out, buffer_text(&last));
        last.length = 0;
        add_heading(out, *finding);
        add_members(out, survey, *finding);
        add_list(&last, survey, "waiting on them:", &(*finding)->dependents, add_dependence);
    }
    add_rest(&idle, survey, true);
    if (last.length > 0 && idle.length > 0 && last.length + GAP + idle.length <= LINE_WIDTH) {
        last.length--;
        buffer_add_repeated(&last, ' ', GAP);
    }
    buffer_add_format(out, "%s%s", buffer_text(&last), buffer_text(&idle));
    add_rest(out, survey, false);
}
