#include "cli/options/syscall_names.h"
#include "cli/options/table.h"
#include "inspect/memory/expression.h"
#include "inspect/memory/referrers.h"

static struct error *set_dump_path(struct options *options, struct argument path)
{
    options->cores.dump_path = path.text;
    return *path.text ? NULL : invalid_argument(path);
}

SETTER(set_core_path, cores.core_path, argument.text)

/* The name of a C++ function has pairs of colons. */
static const char *find_errno_part(const char *text)
{
    const char *colon = strrchr(text, ':');

    return colon && colon > text && colon[-1] != ':' ? colon : NULL;
}

static struct error *add_trigger(struct options *options, struct argument when)
{
    struct dump_trigger trigger = {when.text, TRIGGER_CALL};
    const char *colon = find_errno_part(when.text);

    if (*when.text == '\0')
        return invalid_argument(when);
    if (strcmp(when.text, "crash") == 0)
        trigger.kind = TRIGGER_CRASH;
    else if (strcmp(when.text, "slow") == 0)
        trigger.kind = TRIGGER_SLOW;
    trigger.name = arena_copy(&options->strings, when.text,
                              colon ? (size_t)(colon - when.text) : strlen(when.text));
    if (colon && (trigger.error = find_errno(colon + 1)) == 0)
        return error_new("--dump-on=%s: '%s' is no errno, such as ENOENT", when.text, colon + 1);
    vector_push(&options->cores.triggers, trigger);
    return NULL;
}

static struct error *add_question(struct options *options, struct argument expression, bool is_refs)
{
    vector_push(&options->cores.questions, (struct memory_question){is_refs, expression.text});
    return expression_evaluate(expression.text, NULL, &(uint64_t){0});
}

static struct error *add_peek(struct options *options, struct argument expression)
{
    return add_question(options, expression, false);
}

static struct error *add_refs(struct options *options, struct argument expression)
{
    return add_question(options, expression, true);
}

static struct error *set_offset(struct options *options, struct argument offset)
{
    bool is_hex = strncasecmp(offset.text, "0x", 2) == 0;
    const char *digits = offset.text + 2 * is_hex;

    options->cores.has_offset = true;
    options->cores.offset = strtoull(digits, NULL, is_hex ? 16 : 10);
    if (*digits == '\0' ||
        digits[strspn(digits, is_hex ? "0123456789abcdefABCDEF" : "0123456789")] != '\0' ||
        options->cores.offset > INT64_MAX)
        return invalid_argument(offset);
    return NULL;
}

static struct error *set_depth(struct options *options, struct argument depth)
{
    return parse_size(depth, 1, MAX_REFERRER_DEPTH, &options->cores.depth);
}

/* clang-format off */
static const struct option_row rows[] = {
    {0, "dump", "FILE", "write a core of the process given by -p, which goes on", .apply = set_dump_path},
    {0, "dump-on", "WHEN", "dump once, while tracing: crash, slow or CALL[:ERRNO]", .apply = add_trigger},
    {0, "core", "FILE", "read a core: its threads, and who waits for whom", .apply = set_core_path},
    {0, "peek", "EXPR", "explain eight words at an address, such as *(server+96)", .apply = add_peek},
    {0, "refs", "EXPR", "find who points to an address", .apply = add_refs},
    {0, "at-offset", "N", "with --refs: the objects that hold it at this offset", .apply = set_offset},
    {0, "depth", "N", "with --refs: follow this many steps toward a global", .apply = set_depth},
};
/* clang-format on */

const struct option_group core_options = {"Cores and memory", rows, COUNT_OF(rows)};

bool cores_seek_referrers(const struct core_options *cores)
{
    vector_each(question, &cores->questions)
        if (question->is_refs)
            return true;
    return false;
}

static struct error *check_refinements(const struct core_options *cores)
{
    if (!cores_seek_referrers(cores) && (cores->has_offset || cores->depth))
        return misuse(
            error_new("%s must be given with --refs", cores->depth ? "--depth" : "--at-offset"));
    return NULL;
}

static struct error *check_one_process(const struct options *options, const char *option,
                                       const char *remedy)
{
    if (options->command || options->pids.count == 0)
        return error_new("%s needs %s", option, remedy);
    if (options->pids.count > 1)
        return error_new("%s takes one process, and -p gave %zu", option, options->pids.count);
    return NULL;
}

static struct error *check_reading(const struct options *options)
{
    const struct core_options *cores = &options->cores;

    if (cores->core_path && (options->command || options->given.pids))
        return error_new("--core reads a file, so it takes no %s",
                         options->command ? "command; it finds the program's binaries itself"
                                          : "-p");
    if (cores->questions.count == 0)
        return options_allow_only(
            options, "--core", "core string-limit no-abbrev stack-trace-frame-limit stack-trace");

    const char *option = cores->questions.items[0].is_refs ? "--refs" : "--peek";
    return options_allow_only(options, option, "core attach peek refs at-offset depth string-limit")
               ?: cores->core_path ? NULL
                                   : check_one_process(options, option, "--core FILE or -p PID");
}

struct error *cores_choose_action(struct options *options)
{
    const struct core_options *cores = &options->cores;
    struct error *error = check_refinements(cores);

    if (error)
        return error;
    if (cores->core_path || cores->questions.count > 0)
        options->action = ACTION_READ_MEMORY;
    else if (cores->dump_path && cores->triggers.count == 0)
        options->action = ACTION_DUMP;
    else
        return NULL;
    if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
        return error_new("--format=%s is for a trace; this is written as text or json",
                         format_name(options->format));
    if (options->action == ACTION_READ_MEMORY)
        return check_reading(options);
    return check_one_process(options, "--dump", "-p PID, or --dump-on to say when")
               ?: options_allow_only(options, "--dump, unless --dump-on says when", "dump attach");
}

/* Library calls are known only once the program has loaded them. */
static struct error *settle_call(struct options *options, struct dump_trigger *trigger)
{
    struct syscall_set *syscalls = ARENA_NEW(&options->strings, struct syscall_set);
    struct error *error = syscall_set_parse(syscalls, trigger->name, true);

    if (error && options_trace_libraries(options)) {
        error_free(error);
        return NULL;
    }
    if (error)
        return error->has_suggestion
                   ? error
                   : error_suggest(error, "--dump-on takes crash, slow, a syscall, or a function "
                                          "that --func selects");
    syscalls->unknown = false;
    trigger->syscalls = syscalls;
    options->reports.selected =
        options->reports.selected
            ?: arena_copy(&options->strings, &options->engine.syscalls, sizeof *syscalls);
    syscall_set_add(&options->engine.syscalls, syscalls);
    return NULL;
}

struct error *cores_settle_triggers(struct options *options)
{
    struct error *error = NULL;

    vector_each(trigger, &options->cores.triggers)
        if (!error && trigger->kind == TRIGGER_CALL)
            error = settle_call(options, trigger);
        else if (!error && trigger->kind == TRIGGER_SLOW && options->timeline.slow.threshold == 0)
            error = error_new("--dump-on=slow needs --slow, to say how long is too long");
    return error;
}
