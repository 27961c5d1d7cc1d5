/* Folded stacks, through every format of a graph. A form feed parts the files of a comparison. */
#include "tests/fuzz/fuzz.h"

#include "flame/formats.h"

static bool read_into(struct flame_graph *graph, struct input text, bool is_before)
{
    auto_fclose FILE *file = fmemopen((void *)text.bytes, text.size, "r");

    return !refused(flame_read_folded(graph, file, "input", is_before));
}

static size_t count_of(struct buffer *text, const char *markup)
{
    size_t count = 0;

    for (const char *at = buffer_text(text); (at = strstr(at, markup)); at++)
        count++;
    return count;
}

static void write_all_formats(const struct flame_graph *graph)
{
    auto_buffer struct buffer top = {0}, json = {0}, folded = {0}, svg = {0}, pprof = {0};

    flame_write_top(graph, &top);
    check_text(&top);
    flame_write_json(graph, &json);
    check_json_lines(&json);
    flame_write_folded(graph, &folded);
    check_text(&folded);
    flame_write_pprof(graph, &pprof);

    /* Markup in a name could start a script, or end ours. */
    flame_write_svg(graph, &svg);
    CHECK(count_of(&svg, "<script") == 1 && count_of(&svg, "</script") == 1);
    CHECK(count_of(&svg, "<![CDATA[") == count_of(&svg, "]]>"));
}

void fuzz(struct input input)
{
    struct flame_graph *graph =
        flame_graph_new((struct flame_measure){"Stacks", "samples", "samples"}, "input");
    const uint8_t *parting = memchr(input.bytes, '\f', input.size);

    graph->is_comparison = parting != NULL;
    if ((!parting || read_into(graph, take_part(&input, (size_t)(parting - input.bytes)), true)) &&
        read_into(graph, input, false)) {
        flame_graph_settle(graph);
        write_all_formats(graph);
    }
    flame_graph_free(graph);
}
