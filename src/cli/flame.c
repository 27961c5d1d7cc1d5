#include "cli/flame.h"

#include "cli/answer.h"

static struct error *read_file(struct flame_graph *graph, const char *path, bool is_before)
{
    bool is_input = strcmp(path, "-") == 0;
    const char *name = is_input ? "standard input" : path;
    auto_fclose FILE *file = is_input ? NULL : fopen(path, "re");

    if (!is_input && !file)
        return error_from_errno("cannot open %s", path);
    return flame_read_folded(graph, file ?: stdin, name, is_before);
}

/* The output is opened last, so that bad input costs no earlier graph. */
struct error *flame_run(const struct options *options)
{
    const struct profile_options *profile = &options->profile;
    bool compares = profile->folded_count > 1;
    struct flame_measure measure = {compares ? "Comparison" : "Stacks", "samples", "samples"};
    struct flame_graph *graph = flame_graph_new(measure, profile->subject);
    auto_buffer struct buffer out = {0};
    struct error *error = NULL;

    graph->is_comparison = compares;
    for (size_t i = 0; i < profile->folded_count && !error; i++)
        error = read_file(graph, profile->folded_paths[i], compares && i == 0);
    if (!error) {
        flame_graph_settle(graph);
        profile->write(graph, &out);
        error = answer_write(options, &out);
    }
    flame_graph_free(graph);
    return error;
}
