#include "cli/options/table.h"

enum { LONGEST_SUBJECT = 72 };

/* clang-format off */
static const struct choice kinds[] = {
    {"cpu", PROFILE_CPU},
    {"wall", PROFILE_WALL},
    {"off-cpu", PROFILE_OFF_CPU},
    {"page-faults", PROFILE_PAGE_FAULTS},
    {"context-switches", PROFILE_CONTEXT_SWITCHES},
    {"cache-misses", PROFILE_CACHE_MISSES},
    {0},
};

static const struct choice extensions[] = {
    {".svg", FORMAT_SVG},
    {".folded .collapsed", FORMAT_FOLDED},
    {".pprof .prof .pb .pb.gz", FORMAT_PPROF},
    {".json .jsonl", FORMAT_JSON},
    {0},
};
/* clang-format on */

static struct error *set_kind(struct options *options, struct argument name)
{
    int kind = PROFILE_CPU;
    struct error *error = name.text ? parse_own_choice(name, kinds, &kind) : NULL;

    options->profile.sampling.kind = (enum profile_kind)kind;
    return error;
}

static struct error *set_frequency(struct options *options, struct argument rate)
{
    uint64_t frequency;

    if (!parse_number(rate.text, 1, MAX_FREQUENCY, &frequency))
        return error_suggest(error_new("invalid %s argument: '%s'", rate.option, rate.text),
                             "give the samples a second, from 1 to %d", MAX_FREQUENCY);
    options->profile.sampling.frequency = (unsigned)frequency;
    return NULL;
}

struct error *options_add_folded(struct options *options, const char *path)
{
    struct profile_options *profile = &options->profile;

    if (profile->folded_count == COUNT_OF(profile->folded_paths))
        return error_new("--flame draws one file or compares two, but '%s' is a third", path);
    profile->folded_paths[profile->folded_count++] = path;
    return NULL;
}

static struct error *add_folded(struct options *options, struct argument path)
{
    return options_add_folded(options, path.text);
}

/* clang-format off */
static const struct option_row rows[] = {
    {0, "profile", "[=KIND]", "sample stacks: cpu, wall, off-cpu, page-faults, context-switches or cache-misses", .apply = set_kind, .choices = kinds},
    {0, "frequency", "HZ", "samples a second (99)", .apply = set_frequency},
    {0, "counters", NULL, "total the time, memory, faults, switches and CPU counters", FLAG(profile.counters)},
    {0, "flame", "FILE", "draw folded stacks; with a second FILE, the difference", .apply = add_folded},
};
/* clang-format on */

const struct option_group profile_options = {"Profiling", rows, COUNT_OF(rows)};

static flame_writer *writer_of(enum format format)
{
    switch (format) {
    case FORMAT_TEXT:
        return flame_write_top;
    case FORMAT_JSON:
        return flame_write_json;
    case FORMAT_SVG:
        return flame_write_svg;
    case FORMAT_FOLDED:
        return flame_write_folded;
    case FORMAT_PPROF:
        return flame_write_pprof;
    default:
        return NULL;
    }
}

static bool is_graph(enum format format)
{
    return format == FORMAT_SVG || format == FORMAT_FOLDED || format == FORMAT_PPROF;
}

static bool has_graph(const struct profile_options *profile)
{
    return profile->sampling.kind != PROFILE_NONE || profile->folded_count > 0;
}

static enum format format_of_path(const char *path)
{
    for (const char *dot = path; dot && (dot = strchr(dot, '.')); dot++)
        if (find_choice(extensions, dot) != NO_CHOICE)
            return (enum format)find_choice(extensions, dot);
    return FORMAT_TEXT;
}

static void infer_format(struct options *options)
{
    const struct profile_options *profile = &options->profile;
    enum format format = format_of_path(options->output_path);

    if (profile->folded_count > 0 && !options_redirect(options) && !isatty(STDOUT_FILENO))
        format = FORMAT_SVG;
    if (has_graph(profile) ||
        (is_graph(format) ? options->stacks || options->heap.leaks : profile->counters)) {
        options->format = format;
        options->json = format == FORMAT_JSON;
    }
}

static struct error *check_mode(const struct options *options, const char *mode)
{
    const char *allowed =
        options->action == ACTION_FLAME
            ? "flame"
            : "profile frequency counters attach for env user argv0 interruptible f follow-forks q "
              "quiet stack-trace-frame-limit";

    if (!writer_of(options->format) || (is_graph(options->format) && !has_graph(&options->profile)))
        return error_new("%s cannot be written as %s", mode, format_name(options->format));
    if (options->given.follow.letters > 1)
        return error_new("-ff cannot go with %s", mode);
    return options_allow_only(options, mode, allowed);
}

static const char *describe_subject(struct options *options)
{
    const struct profile_options *profile = &options->profile;
    auto_buffer struct buffer text = {0}, name = {0};

    for (size_t i = 0; i < profile->folded_count; i++)
        buffer_add_format(&text, "%s%s", i > 0 ? " and " : "", profile->folded_paths[i]);
    for (char **word = options->command; word && *word && text.length < LONGEST_SUBJECT; word++)
        buffer_add_format(&text, "%s%s", text.length > 0 ? " " : "", *word);
    vector_each(pid, &options->pids) {
        name.length = 0;
        proc_read_comm(*pid, &name);
        buffer_add_format(&text, "%s%s (pid %d)", text.length > 0 ? ", " : "", buffer_text(&name),
                          *pid);
    }
    if (text.length > LONGEST_SUBJECT) {
        for (text.length = LONGEST_SUBJECT;
             text.length > 0 && (text.bytes[text.length] & 0xc0) == 0x80;)
            text.length--;
        buffer_add(&text, "...");
    }
    return arena_copy(&options->strings, buffer_text(&text), text.length);
}

static struct error *settle_heap_graph(struct options *options)
{
    if (options->reports.count > 1 || options->hide_log || options->summarize ||
        options_select_calls(options))
        return error_new(
            "a graph in %s has no room for calls or other reports; give --leaks=heap alone",
            format_name(options->format));
    options->heap.settings.draw = writer_of(options->format);
    options->heap.settings.subject = describe_subject(options);
    return NULL;
}

static struct error *settle_call_graph(struct options *options)
{
    const char *format = format_name(options->format);

    if (!options->stacks && !options->heap.leaks)
        return error_new(
            "--format=%s draws stacks; get them from --profile, --flame, --leaks=heap or -k",
            format);
    if (options->heap.leaks)
        return settle_heap_graph(options);
    if (options->hide_log || options->summarize || options->reports.count > 0)
        return error_new("a graph in %s cannot share its file with a summary or a report", format);
    options->unwinding.inlines = options->unwinding.bare_names = true;
    options->profile.calls = (struct call_graph_settings){
        writer_of(options->format), describe_subject(options), options->statuses};
    options_add_report(options, &call_graph_report, &options->profile.calls);
    return NULL;
}

static struct error *settle_destination(struct options *options)
{
    bool stands_alone = options->format == FORMAT_SVG || options->format == FORMAT_PPROF;
    const char *format = format_name(options->format);

    if (stands_alone && options->append)
        return error_new("-A would spoil a file in %s", format);
    if (stands_alone && !options_redirect(options) && isatty(STDOUT_FILENO))
        return error_new("%s is not for a terminal; name a file with -o", format);
    options->to_standard_output = is_graph(options->format) && !options_redirect(options);
    return NULL;
}

struct error *profile_choose_action(struct options *options)
{
    struct profile_options *profile = &options->profile;
    const char *mode = profile->folded_count > 0                ? "--flame"
                       : profile->sampling.kind != PROFILE_NONE ? "--profile"
                       : profile->counters                      ? "--counters"
                                                                : NULL;
    struct error *error = refuse_loose_choice(options->command, "--profile", kinds);

    if (error)
        return error;
    if (profile->sampling.frequency != 0 && profile->sampling.kind == PROFILE_NONE)
        return error_new("--frequency must be given with --profile");
    if (!options->given.format)
        infer_format(options);
    if (!mode)
        return is_graph(options->format) ? settle_call_graph(options) ?: settle_destination(options)
                                         : NULL;

    profile->sampling.frequency = profile->sampling.frequency ?: DEFAULT_FREQUENCY;
    options->action = profile->folded_count > 0 ? ACTION_FLAME : ACTION_MEASURE;
    profile->subject = describe_subject(options);
    profile->write = writer_of(options->format);
    if (options->interruption == INTERRUPTION_DEFAULT)
        options->interruption = INTERRUPTION_ENDS_TRACE;
    return check_mode(options, mode) ?: settle_destination(options);
}
