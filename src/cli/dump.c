#include "cli/dump.h"

#include "base/text.h"
#include "cli/answer.h"
#include "cli/visit.h"
#include "output/json_syntax.h"
#include "report/wording.h"

#include <poll.h>

#define PROGRESS_INTERVAL (100 * MILLISECOND)
#define ERASE_LINE "\r\033[K"

/* A terminal that Ctrl-S has stopped must not hold the process. */
static void show(const char *text)
{
    struct pollfd terminal = {STDERR_FILENO, POLLOUT};

    if (poll(&terminal, 1, 0) > 0)
        (void)!write(STDERR_FILENO, text, strlen(text));
}

static bool on_progress(struct core_writing *writing, uint64_t done, uint64_t total)
{
    struct dump *dump = CONTAINER_OF(writing, struct dump, writing);

    if (dump->shows_progress && clock_now() >= dump->next_progress) {
        auto_free char *line =
            xasprintf(ERASE_LINE "trace: dumping process %d: %u%% of %s", dump->pid,
                      (unsigned)(100 * done / total), phrase_bytes(total).text);
        show(line);
        dump->next_progress = clock_now() + PROGRESS_INTERVAL;
    }
    return !dump->is_cancelled();
}

struct error *dump_write(struct dump *dump, struct snapshot *snapshot)
{
    dump->writing.progress = on_progress;
    dump->shows_progress = isatty(STDERR_FILENO);
    dump->pid = snapshot->pid;
    dump->threads = snapshot->threads.count;
    vector_each(thread, &snapshot->threads)
        dump->partial_threads += !thread->has_registers;

    struct error *error = core_write(&dump->writing, snapshot, &dump->file);
    if (dump->next_progress != 0)
        show(ERASE_LINE);
    if (error)
        draft_discard(&dump->file);
    return error;
}

void dump_add_text(struct buffer *out, const struct dump *dump, nanoseconds pause)
{
    if (dump->cause)
        buffer_add_format(out, "%s: ", dump->cause);
    buffer_add(out, "wrote ");
    wording_add_name(out, dump->file.path);
    buffer_add_format(out, " (%s, %zu thread%s); process %d was paused for %s",
                      phrase_bytes(dump->writing.written).text, dump->threads,
                      plural(dump->threads), dump->pid, phrase_duration(pause).text);
    if (dump->writing.withheld > 0)
        buffer_add_format(out, "; %s marked MADV_DONTDUMP is left out",
                          phrase_bytes(dump->writing.withheld).text);
    if (dump->partial_threads > 0)
        buffer_add_format(
            out,
            "; most registers are missing for %zu thread%s that could not be stopped without harm",
            dump->partial_threads, plural(dump->partial_threads));
}

void dump_add_json(struct buffer *out, const struct dump *dump, nanoseconds pause)
{
    json_begin_object(out, "dump");
    json_add_text_member(out, "path", dump->file.path);
    json_add_number_member(out, "pid", dump->pid);
    json_add_text_member(out, "cause", dump->cause);
    json_add_number_member(out, "threads", (int64_t)dump->threads);
    json_add_number_member(out, "partial_threads", (int64_t)dump->partial_threads);
    json_add_number_member(out, "bytes", (int64_t)dump->writing.written);
    json_add_number_member(out, "withheld_bytes", (int64_t)dump->writing.withheld);
    json_add_number_member(out, "pause_ns", pause);
    buffer_add(out, "}\n");
}

struct dump_visit {
    struct visit visit;
    struct dump dump;
};

static struct error *look(struct visit *visit, struct snapshot *snapshot)
{
    return dump_write(&CONTAINER_OF(visit, struct dump_visit, visit)->dump, snapshot);
}

struct error *dump_run(const struct options *options)
{
    struct dump_visit run = {{.look = look}, {.is_cancelled = visit_is_cancelled}};
    auto_buffer struct buffer line = {0};
    struct error *error = draft_open(&run.dump.file, options->cores.dump_path)
                              ?: visit_process(&run.visit, options->pids.items[0]) ?: draft_publish(&run.dump.file);

    if (!error) {
        (options->json ? dump_add_json : dump_add_text)(&line, &run.dump, run.visit.pause.duration);
        buffer_add(&line, options->json ? "" : "\n");
        error = answer_write(options, &line);
    }
    draft_discard(&run.dump.file);
    return error;
}
