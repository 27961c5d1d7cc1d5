#include "cli/profile.h"

#include "cli/command.h"
#include "cli/front.h"
#include "cli/message.h"
#include "cli/outputs.h"
#include "cli/requests.h"
#include "flame/amounts.h"
#include "report/wording.h"
#include "sample/family.h"
#include "sample/measurement.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

struct profiling {
    struct measurement measurement;
    const struct options *options;
    struct program program;
    struct outputs outputs;
};

static struct error *find_processes(const struct options *options, pid_list *pids)
{
    struct proc_status status;

    vector_each(id, &options->pids) {
        if (proc_is_hidden(*id))
            return error_new("cannot measure %d: " PROC_HIDDEN_CAUSE, *id);
        if (!proc_read_status(*id, &status) || proc_live_thread(status.pid) == 0)
            return error_new("cannot measure %d: there is no such process", *id);
        vector_push(pids, status.pid);
    }
    return NULL;
}

static void explain_method(const struct measurement *measurement)
{
    const struct method *method = &measurement->method;
    enum profile_kind kind = measurement->sampling.kind;
    auto_family struct family family = family_of(&measurement->pids);

    if (family.left_out > 0)
        message("%zu of the child processes are not yours, and are left out", family.left_out);
    if (method->sampler != SAMPLER_POLLER || kind == PROFILE_WALL || kind == PROFILE_OFF_CPU)
        return;
    if (method->access == PERF_FORBIDDEN)
        message("perf events are forbidden here (%s), so sampling is by ptrace", method->refusal);
    else if (kind == PROFILE_CONTEXT_SWITCHES)
        message("without root, perf events cannot see context switches, so they are counted from "
                "rusage and given to the next stack that ptrace finds");
    else
        message("this kernel's perf events cannot copy stacks, so sampling is by ptrace");
}

/* Only once the program has inherited the front's process group and limits. */
static void on_began(struct measurement *measurement)
{
    const struct options *options =
        CONTAINER_OF(measurement, struct profiling, measurement)->options;
    struct rlimit files;

    setpgid(0, 0);
    close_inherited_files();
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    if (!(options->quiet & QUIET_ATTACH) && !options->command && !options->duration)
        message("measuring %s; press Ctrl-C to finish", options->profile.subject);
    requests.program = measurement->program_pid;
    requests_listen(options->interruption < INTERRUPTION_IGNORED);
}

/* A thread is sampled only after a whole period on one CPU. Returns whether it spoke. */
static bool warn_of_unsampled_time(const struct measurement *measurement)
{
    const struct profile *profile = measurement->profile;
    nanoseconds period = profile->graph->measure.period;
    nanoseconds used = (nanoseconds)measurement->event_total;
    nanoseconds missed = used - (nanoseconds)(profile->samples + profile->lost) * period;
    bool sees_kernel = measurement->method.access == PERF_FULL;

    if (measurement->sampling.kind != PROFILE_CPU || missed < MAX(used / 10, 10 * period))
        return false;
    message("%s of the %s on the CPU is not in the profile: it was in %sthreads that are too short "
            "for %u Hz, and need a higher --frequency",
            phrase_duration(missed).text, phrase_duration(used).text,
            sees_kernel ? "" : "the kernel, which only root may sample, or in ",
            measurement->sampling.frequency);
    return true;
}

static void report_quality(const struct measurement *measurement)
{
    const struct profile *profile = measurement->profile;

    vector_each(notice, &profile->notices)
        message("%s", *notice);
    if (!warn_of_unsampled_time(measurement) && profile->samples == 0)
        message(measurement->sampling.kind == PROFILE_CPU
                    ? "it hardly ran; raise --frequency, or see its waits with --profile=wall"
                    : "nothing was caught; raise --frequency, or measure for longer");
    message("%" PRIu64 " sample%s, %" PRIu64 " lost, %.1f%% unwound to the root", profile->samples,
            plural(profile->samples), profile->lost,
            percent((double)profile->rooted, (double)profile->samples));
}

static void write_json(const struct measurement *measurement, struct buffer *out)
{
    const struct profile *profile = measurement->profile;

    json_add_header(out);
    if (profile) {
        flame_write_json(profile->graph, out);
        json_begin_object(out, "sampling");
        json_add_text_member(out, "method",
                             measurement->method.sampler == SAMPLER_PERF ? "perf" : "ptrace");
        json_add_number_member(out, "samples", (int64_t)profile->samples);
        json_add_number_member(out, "lost", (int64_t)profile->lost);
        json_add_number_member(out, "unwound_to_root", (int64_t)profile->rooted);
        buffer_add(out, "}\n");
    }
    if (measurement->counts)
        totals_write_json(&measurement->totals, out);
}

static void write_results(struct profiling *profiling)
{
    const struct options *options = profiling->options;
    const struct measurement *measurement = &profiling->measurement;
    struct buffer *out = &profiling->outputs.logs.shared.stream->buffer;
    auto_buffer struct buffer aside = {0};

    if (options->json) {
        write_json(measurement, out);
        return;
    }
    if (measurement->profile)
        options->profile.write(measurement->profile->graph, out);
    if (measurement->profile && options->format == FORMAT_TEXT)
        buffer_add(out, "\n");
    if (measurement->counts)
        totals_write_text(&measurement->totals, options->profile.subject,
                          options->format == FORMAT_TEXT ? out : &aside);
    fputs(buffer_text(&aside), stderr);
}

/* Returns the wait status for the front to end with. */
static int measure(struct profiling *profiling)
{
    const struct options *options = profiling->options;
    struct measurement *measurement = &profiling->measurement;
    bool speaks = !options->json || options_redirect(options);

    prctl(PR_SET_NAME, "trace-engine");
    if (speaks)
        explain_method(measurement);

    bool failed = report_error(measurement_run(measurement));
    requests.program = 0;
    if (!failed)
        write_results(profiling);

    struct error *error = outputs_close(&profiling->outputs);
    if (profiling->outputs.streams.failure == EPIPE)
        error_free(error);
    else
        failed |= report_error(error);
    vector_each(notice, &measurement->notices)
        message("%s", *notice);
    if (failed)
        return W_EXITCODE(EXIT_FAILURE, 0);
    if (measurement->profile && speaks)
        report_quality(measurement);
    return measurement->program_has_ended ? measurement->wait_status
                                          : W_EXITCODE(0, requests.ending_signal);
}

/* The output is opened last, so that a refusal costs no earlier profile. */
static struct error *prepare(struct profiling *profiling)
{
    const struct options *options = profiling->options;
    struct measurement *measurement = &profiling->measurement;
    struct error *error = method_choose(measurement->sampling, &measurement->method)
                              ?: find_processes(options, &measurement->pids);

    if (error || (options->command && (error = command_prepare(options, &profiling->program))))
        return error;
    profiling->program.prepare = front_restore_signals;
    if ((error = outputs_open_file(&profiling->outputs, options)))
        error_free(outputs_close(&profiling->outputs));
    return error;
}

struct error *profile_run(const struct options *options)
{
    struct profiling profiling = {
        .measurement = {.sampling = options->profile.sampling,
                        .counts = options->profile.counters,
                        .program = options->command ? &profiling.program : NULL,
                        .time_limit = options->duration,
                        .began = on_began,
                        .ending = &requests.ending_signal},
        .options = options,
    };
    struct measurement *measurement = &profiling.measurement;
    struct error *error = prepare(&profiling);
    struct front front;

    if (!error) {
        front_split(&front, options->interruption, profiling.outputs.reader);
        if (measurement->sampling.kind != PROFILE_NONE)
            measurement->profile = profile_new(measurement->sampling, options->profile.subject,
                                               options->unwinding.frame_limit);
        front_release(&front, measure(&profiling), false);
    }
    vector_each(notice, &measurement->notices)
        free(*notice);
    vector_free(&measurement->notices);
    vector_free(&measurement->pids);
    profile_free(measurement->profile);
    command_free(&profiling.program);
    return error;
}
