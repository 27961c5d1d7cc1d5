/* Checks the options against each other, and works out what they imply. */
#include "cli/message.h"
#include "cli/options/syscall_names.h"
#include "cli/options/table.h"
#include "desc/lookup.h"

#define SUMMARY "(-c/--summary-only or -C/--summary)"

static struct error *check_levels(const struct options *options)
{
    const struct {
        struct level level;
        const char *spellings;
    } settings[] = {
        {options->given.daemon, "-D and --daemonize"},
        {options->given.follow, "-f and --follow-forks"},
        {options->given.time, "-t and --absolute-timestamps"},
        {options->given.hex, "-x and --strings-in-hex"},
        {options->given.fds, "-y and --decode-fds"},
        {options->given.quiet, "-q and -e quiet/--quiet"},
    };

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].level.letters > 0 && settings[i].level.named)
            return error_new("%s cannot be provided simultaneously", settings[i].spellings);
    if (options->given.daemon.letters > DAEMON_OWN_SESSION)
        return misuse(error_new("Too many -D's (%u), maximum supported -D count is %d",
                                options->given.daemon.letters, DAEMON_OWN_SESSION));
    return NULL;
}

/* The entry for a number of letters, from one up. */
#define AT_LEVEL(level, ...)                                  \
    __extension__({                                           \
        static const unsigned values_[] = {__VA_ARGS__};      \
        values_[MIN((level).letters, COUNT_OF(values_)) - 1]; \
    })

static void apply_levels(struct options *options)
{
    const unsigned brief = QUIET_ATTACH | QUIET_PERSONALITY;

    if (options->given.daemon.letters)
        options->daemon = options->given.daemon.letters;
    if (options->given.follow.letters > 1)
        options->separate_files = true;
    if (options->given.time.letters) {
        options->text.time = AT_LEVEL(options->given.time, TIME_OF_DAY, TIME_OF_DAY, TIME_UNIX);
        options->text.time_digits = AT_LEVEL(options->given.time, 0, 6);
    }
    if (options->given.hex.letters)
        options->text.style.hex = AT_LEVEL(options->given.hex, HEX_IF_BINARY, HEX_ALWAYS);
    if (options->given.fds.letters)
        options->decoding.fds = AT_LEVEL(options->given.fds, SHOW_FD_PATH, ~0U);
    if (options->given.quiet.letters)
        options->quiet = brief | AT_LEVEL(options->given.quiet, 0, QUIET_EXIT, ~0U);

    /* A command that is traced to a file keeps the terminal to itself. */
    if (!options->given.quiet.letters && !options->given.quiet.named && options->command &&
        options_redirect(options))
        options->quiet = brief;
}

static struct error *check_target(const struct options *options)
{
    bool is_daemon = options->given.daemon.letters || options->given.daemon.named;

    if (!options->command && options->pids.count == 0)
        return misuse(error_new("must have PROG [ARGS] or -p PID"));
    if (options->given.pids && options->pids.count == 0)
        return error_new("-p needs a process id, and got an empty list");
    if (!options->command && (is_daemon || options->argv0))
        return misuse(error_new("PROG [ARGS] must be specified with %s",
                                is_daemon ? "-D/--daemonize" : "--argv0"));
    if (options->engine.kill_on_exit && options->pids.count > 0)
        return error_new("--kill-on-exit and -p/--attach are mutually exclusive options");
    return NULL;
}

static struct error *check_rules(const struct options *options)
{
    if (options->rules.count > 0 && options->rules.items[0].excludes)
        return error_new(
            "--func '!%s' only leaves functions out; select some with --func, --lib or --plt",
            options->rules.items[0].spelling);
    if (options->rules.count == 0 && options->prototype_files.count > 0)
        return error_new(
            "--prototypes describes library calls; select some with --func, --lib or --plt");
    return NULL;
}

static struct error *check_output(const struct options *options)
{
    bool summarizes = options->hide_log || options->summarize;
    const char *for_summary = options->summary.wall_clock     ? "-w/--summary-wall-clock"
                              : options->summary.column_count ? "-U/--summary-columns"
                              : options->summary_interval     ? "--interval"
                                                              : NULL;

    if (options->hide_log && options->summarize)
        return misuse(error_new("-c/--summary-only and -C/--summary are mutually exclusive"));
    if (options->separate_files && (summarizes || options->output_command))
        return misuse(error_new("%s and -ff/--output-separately are mutually exclusive",
                                summarizes ? SUMMARY : "piping the output"));
    if (for_summary && !summarizes)
        return misuse(error_new("%s must be given with " SUMMARY, for_summary));
    return NULL;
}

static void warn_of_no_effect(const struct options *options)
{
    const struct text_options *text = &options->text;
    const bool only_reports = options->reports.replace_log && !options->reports.needs->selection;
    const bool counts = options->hide_log || only_reports, summarizes = options->summarize;
    const bool dumps =
        !number_set_is_empty(&text->dump_reads) || !number_set_is_empty(&text->dump_writes);
    const char *const with_counts = options->hide_log
                                        ? "with -c/--summary-only"
                                        : "with this report, unless -e selects calls to log";
    const struct {
        bool applies;
        const char *option, *circumstance;
    } cases[] = {
        {options->given.sort_order && !summarizes, "-S/--summary-sort-by", "without " SUMMARY},
        {counts && text->addresses, "-i/--instruction-pointer", with_counts},
        {options->unwinding.frame_limit && !options->stacks && !options->heap.settings.link,
         "--stack-trace-frame-limit", "without -k/--stack-trace"},
        {counts && options->stacks, "-k/--stack-trace", with_counts},
        {counts && text->syscall_numbers, "-n/--syscall-number", with_counts},
        {counts && text->style.argument_names, "-N/--arg-names", with_counts},
        {counts && text->relative_time, "-r/--relative-timestamps", with_counts},
        {counts && text->time != TIME_NONE, "-t/--absolute-timestamps", with_counts},
        {counts && text->durations, "-T/--syscall-times", with_counts},
        {counts && options->decoding.fds, "-y/--decode-fds", with_counts},
        {!options->command && options->user, "-u/--user", "without a command"},
        {!options->command && options->environment.count > 0, "-E/--env", "without a command"},
        {options->json && dumps, "--read or --write", "with --json; -s lengthens its strings"},
        {options->separate_files && !options->given.follow.letters && !options->output_path,
         "--output-separately", "without -o/--output"},
        {options->append && !options_redirect(options), "-A/--output-append-mode",
         "without -o/--output"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (cases[i].applies)
            message("%s has no effect %s", cases[i].option, cases[i].circumstance);
    if (options->given.outcomes > 1)
        message("Only the last of -z/--successful-only/-Z/--failed-only options will take effect. "
                "See status qualifier for more complex filters.");
}

static bool follows(const struct options *options)
{
    bool asked = options->given.follow.letters || options->given.follow.named;

    if (options->given.old_follow)
        message(asked ? "deprecated option -F ignored"
                      : "option -F is deprecated, please use -f/--follow-forks instead");
    return asked || options->given.old_follow;
}

/* The kernel gives an fd's path with no links or dots in it. */
static void resolve_paths(struct options *options)
{
    for (size_t i = 0, count = options->subjects.paths.count; i < count; i++) {
        const char *path = options->subjects.paths.items[i];
        auto_free char *resolved = realpath(path, NULL);
        if (!resolved || strcmp(resolved, path) == 0)
            continue;
        if (!(options->quiet & QUIET_PATH_RESOLUTION))
            message("Requested path \"%s\" resolved into \"%s\"", path, resolved);
        vector_push(&options->subjects.paths, xstrdup(resolved));
    }
}

static struct error *settle_syscalls(struct options *options)
{
    struct error *error = options->given.syscalls || options_trace_libraries(options)
                              ? NULL
                              : syscall_set_parse(&options->engine.syscalls, "all", false);

    resolve_paths(options);
    if (options->subjects.paths.count > 0 || options->given.fds_to_trace)
        syscall_set_keep_classes(&options->engine.syscalls, subjects_are_empty(&options->subjects)
                                                                ? 0
                                                                : CLASSES_WITH_SUBJECTS);
    return error;
}

static bool injects_signals(const struct options *options)
{
    vector_each(injection, &options->engine.injections)
        if ((*injection)->signal != 0)
            return true;
    return false;
}

/* Our filter changes what these calls do. Someone who picks them out wants to see them as they are.
 */
static bool singles_out_sandbox_calls(const struct syscall_set *set)
{
    static const char *const names[] = {"ptrace", "seccomp", "prctl"};
    size_t selected = 0;

    for (size_t i = 0; i < abis->syscall_count; i++)
        selected += set->described[abis->index][i];
    for (size_t i = 0; i < COUNT_OF(names) && selected < abis->syscall_count / 2; i++)
        if (syscall_set_has(set, abis, abi_syscall_by_name(abis, names[i])))
            return true;
    return false;
}

/* A filtered program cannot be let go, and a seccomp stop cannot pass it a signal. */
static void settle_filter(struct options *options)
{
    struct engine_options *engine = &options->engine;
    const char *obstacle = options->fast              ? "--fast"
                           : engine->detach_on_exec   ? "-b"
                           : options->call_limit      ? "--syscall-limit"
                           : options->duration        ? "--for"
                           : injects_signals(options) ? "injecting signals"
                                                      : NULL;

    if (engine->filter == FILTER_REQUESTED && options->pids.count > 0)
        message("--seccomp-bpf is not enabled for processes attached with -p");
    else if (engine->filter == FILTER_REQUESTED && obstacle)
        message("--seccomp-bpf is not enabled because it is not compatible with %s", obstacle);

    /* Plain -D leaves the tracer in the program's group, where one signal could kill it. */
    if (obstacle || options->pids.count > 0 ||
        (engine->filter == FILTER_AUTOMATIC &&
         (options->daemon == DAEMON_GRANDCHILD || singles_out_sandbox_calls(&engine->syscalls))))
        engine->filter = FILTER_NEVER;
}

static void settle_engine(struct options *options)
{
    struct engine_options *engine = &options->engine;

    engine->follow_processes = follows(options) || options->reports.count > 0 ||
                               options->heap_check || options->summary.histograms ||
                               timeline_is_exported(options);
    engine->follow_threads = engine->follow_processes || options_trace_libraries(options) ||
                             options->cores.triggers.count > 0;
    options->summary.wall_clock |= options->fast; /* only a stop tells the system time */
    engine->system_time = options->summarize && !options->summary.wall_clock &&
                          !syscall_set_is_empty(&engine->syscalls);
    engine->locations = options->text.addresses || options->text.syscall_numbers;
    engine->hints =
        !options->given.quiet.letters && !options->given.quiet.named && isatty(STDERR_FILENO);
    settle_filter(options);

    if (options->interruption != INTERRUPTION_DEFAULT)
        return;
    if (options->daemon)
        options->interruption = INTERRUPTION_IGNORED_WITH_STOP;
    else if (options_redirect(options) && options->pids.count == 0 && options->reports.count == 0 &&
             !timeline_is_exported(options))
        options->interruption = INTERRUPTION_IGNORED; /* one meant for the command cuts no log */
    else
        options->interruption = INTERRUPTION_ENDS_TRACE;
}

static enum tid_style tid_style(const struct options *options)
{
    bool several = options->engine.follow_threads ? options->engine.follow_processes
                                                  : options->pids.count + !!options->command > 1;

    if (options->given.always_show_pid)
        return TID_ALWAYS;
    if (options->separate_files)
        return TID_NEVER;
    return options_redirect(options) && several ? TID_ALWAYS : TID_IF_SEVERAL;
}

static void settle_outputs(struct options *options)
{
    options->separate_files &= options->output_path != NULL;
    options->decoding.all_fields = options->decoding.verbose;
    options->decoding.constants =
        options->format != FORMAT_TEXT ? CONSTANTS_NAMED : options->text.style.constants;
    options->text.tid = tid_style(options);
    options->text.hide_exits = options->quiet & QUIET_EXIT;
    options->text.hide_thread_exec = options->quiet & QUIET_THREAD_EXEC;
    options->text.fatal_signals = options->signals;
    options->summary.json = options->json;
    options->summary.statuses = options->statuses;
}

struct error *options_settle(struct options *options)
{
    struct error *error =
        options->hang ? hang_choose_action(options) : cores_choose_action(options);

    if (error || options->action != ACTION_TRACE)
        return error;
    if ((error = profile_choose_action(options)) || options->action == ACTION_FLAME)
        return error;
    if ((error = check_target(options) ?: check_levels(options) ?: check_rules(options)))
        return error;
    apply_levels(options);
    if (options->action == ACTION_MEASURE)
        return NULL;
    if ((error = check_output(options) ?: settle_syscalls(options) ?: heap_check_settle(options) ?: heap_settle(options) ?: timeline_settle(options) ?: reports_settle(options) ?: cores_settle_triggers(options)))
        return error;
    options->summarize |= options->hide_log;
    settle_engine(options);
    warn_of_no_effect(options);
    settle_outputs(options);
    return NULL;
}
