#include "cli/answer.h"

#include "cli/front.h"
#include "cli/message.h"
#include "inspect/live.h"
#include "output/json_syntax.h"

static struct error *write_lines(FILE *file, const struct options *options,
                                 const struct buffer *lines, const char *name)
{
    auto_buffer struct buffer header = {0};

    if (options->json)
        json_add_header(&header);
    fputs(buffer_text(&header), file);
    if (lines->length > 0)
        fwrite(lines->bytes, 1, lines->length, file);
    return fflush(file) == 0 && !ferror(file) ? NULL : error_from_errno("cannot write to %s", name);
}

struct error *answer_write(const struct options *options, const struct buffer *lines)
{
    const char *command = options->output_command, *name = command ?: options->output_path;

    if (!name)
        return write_lines(stdout, options, lines, "standard output");

    /* NOLINTNEXTLINE(cert-env33-c): the user has asked for a shell command */
    FILE *file = command ? popen(command, "we") : fopen(name, options->append ? "ae" : "we");
    if (!file)
        return error_from_errno("cannot write to %s", name);

    struct error *error = write_lines(file, options, lines, name);
    if (command)
        pclose(file);
    else if (fclose(file) != 0 && !error)
        return error_from_errno("cannot write to %s", name);
    return error;
}

static void at_rest(struct pause *pause)
{
    struct visit *visit = CONTAINER_OF(pause, struct visit, pause);
    pid_t pid = pause->processes.items[0];
    struct snapshot *snapshot = live_snapshot(pid);

    if (!snapshot) {
        visit->error = error_new(
            "cannot read the memory of process %d: it has ended, or is not ours to read", pid);
        return;
    }
    visit->error = visit->look(visit, snapshot);
    snapshot->close(snapshot);
}

struct error *visit_process(struct visit *visit, pid_t id)
{
    struct proc_status status;
    pid_t pid = proc_read_status(id, &status) ? status.pid : id;

    visit->pause = (struct pause){.processes = {&pid, 1, 1}, .at_rest = at_rest};

    struct error *error = pause_run(&visit->pause);
    visit->pause.processes = (pid_list){0};
    if (visit->pause.shortened)
        message("a transfer that process %d had just begun may have been cut short", pid);
    return error ?: visit->error;
}

/* A signal that is blocked stays pending even if it is ignored, as under nohup. */
bool visit_is_cancelled(void)
{
    sigset_t pending, ending;
    struct sigaction action;

    front_ending_signals(&ending);
    sigpending(&pending);
    sigandset(&pending, &pending, &ending);
    for (int signal = 1; signal < NSIG && !sigisemptyset(&pending); signal++)
        if (sigismember(&pending, signal) && sigaction(signal, NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN)
            return true;
    return false;
}
