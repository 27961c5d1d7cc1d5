#include "cli/hang.h"

#include "cli/answer.h"
#include "cli/message.h"
#include "cli/visit.h"
#include "inspect/hang/output.h"

static void on_warning(void *context UNUSED, const char *text)
{
    message("%s", text);
}

static struct survey_options survey_options_of(const struct options *options)
{
    struct survey_options survey = {
        .decoding = {.string_limit = options->decoding.string_limit,
                     .verbose = options->decoding.verbose,
                     .all_fields = options->decoding.verbose || options->json,
                     .fds = SHOW_FD_PATH},
        .unwinding = {.frame_limit = options->unwinding.frame_limit,
                      .sources = true,
                      .inlines = true,
                      .bare_names = !options->json,
                      .warn = on_warning},
    };

    return survey;
}

static void add_survey(struct buffer *out, const struct options *options,
                       const struct survey *survey)
{
    if (options->json) {
        survey_add_json(out, survey);
        return;
    }
    survey_add_threads_text(out, survey);
    buffer_add_char(out, '\n');
    survey_add_verdict_text(out, survey);
}

struct error *hang_run(const struct options *options)
{
    struct survey_options how = survey_options_of(options);
    auto_buffer struct buffer lines = {0};
    struct survey survey;
    struct error *error = survey_live(&survey, options->pids.items, options->pids.count, &how);

    warn_of_shortened_transfer(survey.shortened);
    if (!error)
        add_survey(&lines, options, &survey);
    survey_free(&survey);
    return error ?: answer_write(options, &lines);
}

void hang_add_core(struct buffer *out, const struct options *options, struct snapshot *core)
{
    struct survey_options how = survey_options_of(options);
    struct survey survey;

    survey_core(&survey, core, &how);
    add_survey(out, options, &survey);
    survey_free(&survey);
}
