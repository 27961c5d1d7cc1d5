/* A flame graph in one file. What is drawn here is for viewers that run no script. The script draws
 * again from the data, which has the frames that are too narrow for that too. */
#include "flame/amounts.h"
#include "flame/formats.h"
#include "output/json_syntax.h"

/* graph.css and graph.js. */
extern const unsigned char flame_style[], flame_script[];

enum { WIDTH = 1200, MARGIN = 10, HEADER = 78, ROW = 17, SHADES = 4 };

#define NARROWEST 0.3
#define CHARACTER_WIDTH 6.7

/* A frame has the colour of its kind, or in a comparison of its change. */
enum { COLOUR_GREW = FRAME_KINDS, COLOUR_SHRANK, COLOUR_SAME, COLOURS };

static const struct colour {
    const char *class, *legend;
} colours[COLOURS] = {
    [FRAME_USER] = {"user", "user"},
    [FRAME_KERNEL] = {"kernel", "kernel"},
    [FRAME_JIT] = {"jit", "JIT"},
    [FRAME_WAIT] = {"waiting", "waiting"},
    [FRAME_LABEL] = {"label", NULL},
    [COLOUR_GREW] = {"grew", "share grew"},
    [COLOUR_SHRANK] = {"shrank", "share shrank"},
    [COLOUR_SAME] = {"same", NULL},
};

struct paint {
    unsigned colour, shade;
};

struct drawing {
    const struct flame_graph *graph;
    struct buffer *out;
    double scale; /* pixels for a weight of 1 */
    double greatest_change;
    unsigned height;
    bool uses_colour[COLOURS];
};

/* The texts of a graph have no control characters. XML also forbids U+FFFE and U+FFFF, which
 * become U+FFFD. */
static void add_xml(struct buffer *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (strchr("<>&\"'", text[i]))
            buffer_add_format(out, "&#%d;", text[i]);
        else if (i >= 2 && memcmp(text + i - 2, "\xef\xbf", 2) == 0 && (uint8_t)text[i] >= 0xbe)
            buffer_add_char(out, '\xbd');
        else
            buffer_add_char(out, text[i]);
}

static void add_xml_text(struct buffer *out, const char *text)
{
    add_xml(out, text, strlen(text));
}

static void add_json_as_xml(struct buffer *out, const char *text)
{
    auto_buffer struct buffer json = {0};

    json_add_string(&json, text);
    buffer_add_char(out, '"');
    add_xml(out, json.bytes + 1, json.length - 2);
    buffer_add_char(out, '"');
}

static double size_of_change(const struct drawing *drawing, const struct flame_node *node)
{
    double change = share_change(node->total, drawing->graph->root->total);

    return MAX(change, -change);
}

static struct paint paint_of(const struct drawing *drawing, const struct flame_node *node)
{
    if (drawing->graph->is_comparison) {
        double size = size_of_change(drawing, node);
        bool grew = share_change(node->total, drawing->graph->root->total) > 0;

        if (size < 0.005)
            return (struct paint){COLOUR_SAME, 0};
        return (struct paint){
            grew ? COLOUR_GREW : COLOUR_SHRANK,
            MIN((unsigned)(SHADES * size / drawing->greatest_change), SHADES - 1)};
    }
    if (!node->frame)
        return (struct paint){FRAME_LABEL, 0};

    /* So that a function looks the same wherever it is. */
    return (struct paint){node->frame->kind, node->frame->hash % SHADES};
}

static void measure(struct drawing *drawing)
{
    const struct flame_graph *graph = drawing->graph;
    unsigned rows = 1;

    drawing->scale = graph->root->total.now > 0 ? (WIDTH - 2 * MARGIN) / graph->root->total.now : 0;
    vector_each(node, &graph->nodes) {
        if ((*node)->total.now * drawing->scale >= NARROWEST)
            rows = MAX(rows, (*node)->depth + 1);
        if (graph->is_comparison)
            drawing->greatest_change =
                MAX(drawing->greatest_change, size_of_change(drawing, *node));
    }
    vector_each(frame, &graph->frames)
        drawing->uses_colour[(*frame)->kind] = !graph->is_comparison;
    drawing->uses_colour[COLOUR_GREW] = drawing->uses_colour[COLOUR_SHRANK] = graph->is_comparison;
    drawing->height = HEADER + rows * ROW + MARGIN;
}

static void add_amount(const struct drawing *drawing, double weight, double whole)
{
    amount_add_with_unit(drawing->out, &drawing->graph->measure, weight);
    buffer_add_format(drawing->out, ", %.2f%%", percent(weight, whole));
}

static size_t length_of_characters(const char *text, size_t count)
{
    size_t length = 0;

    for (; text[length] && count > 0; count--)
        while ((text[++length] & 0xc0) == 0x80)
            continue;
    return length;
}

static void add_label(struct buffer *out, const char *name, double x, unsigned y, double width)
{
    size_t room = (size_t)(MAX(width - 4, 0) / CHARACTER_WIDTH);
    bool fits = name[length_of_characters(name, room)] == '\0';

    if (room < 3)
        return;
    buffer_add_format(out, "<text x=\"%.1f\" y=\"%u\">", x + 3, y + 12);
    add_xml(out, name, length_of_characters(name, fits ? room : room - 1));
    buffer_add(out, fits ? "</text>" : "…</text>");
}

static void add_frame(const struct drawing *drawing, const struct flame_node *node, double x)
{
    struct weights whole = drawing->graph->root->total;
    const char *name = node->frame ? node->frame->name : "all";
    struct paint paint = paint_of(drawing, node);
    unsigned y = drawing->height - MARGIN - (node->depth + 1) * ROW;
    double width = node->total.now * drawing->scale;
    struct buffer *out = drawing->out;

    buffer_add(out, "<g><title>");
    add_xml_text(out, name);
    buffer_add(out, " (");
    add_amount(drawing, node->total.now, whole.now);
    if (drawing->graph->is_comparison) {
        buffer_add(out, "; before: ");
        add_amount(drawing, node->total.before, whole.before);
    }
    buffer_add_format(out,
                      ")</title><rect class=\"%s shade%u\" x=\"%.1f\" y=\"%u\" width=\"%.1f\" "
                      "height=\"%d\"/>",
                      colours[paint.colour].class, paint.shade, x, y, width, ROW - 1);
    add_label(out, name, x, y, width);
    buffer_add(out, "</g>\n");
}

static void add_frames(const struct drawing *drawing)
{
    const struct flame_graph *graph = drawing->graph;
    auto_free double *next_x = xcalloc(graph->nodes.count + 1, sizeof *next_x); /* by depth */

    buffer_add(drawing->out, "<g id=\"frames\">\n");
    vector_each(each, &graph->nodes) {
        const struct flame_node *node = *each;
        double width = node->total.now * drawing->scale;

        if (width >= NARROWEST)
            add_frame(drawing, node, MARGIN + next_x[node->depth]);
        next_x[node->depth + 1] = next_x[node->depth];
        next_x[node->depth] += width;
    }
    buffer_add(drawing->out, "</g>\n");
}

static void add_title(const struct drawing *drawing)
{
    buffer_add_format(drawing->out, "%s of ", drawing->graph->measure.title);
    add_xml_text(drawing->out, drawing->graph->subject);
}

static void add_header(const struct drawing *drawing)
{
    struct buffer *out = drawing->out;
    size_t x = MARGIN;

    buffer_add_format(out,
                      "<g id=\"header\"><rect class=\"page\" width=\"100%%\" height=\"%d\"/>\n"
                      "<text id=\"title\" x=\"%d\" y=\"22\">",
                      HEADER - 2, MARGIN);
    add_title(drawing);
    buffer_add(out, "</text>\n");
    for (size_t i = 0; i < COLOURS; i++) {
        if (!colours[i].legend || !drawing->uses_colour[i])
            continue;
        buffer_add_format(out,
                          "<rect class=\"%s shade2\" x=\"%zu\" y=\"35\" width=\"11\" "
                          "height=\"11\"/><text x=\"%zu\" y=\"45\">%s</text>\n",
                          colours[i].class, x, x + 15, colours[i].legend);
        x += 30 + 7 * strlen(colours[i].legend);
    }
    buffer_add_format(out, "<text id=\"details\" x=\"%d\" y=\"67\">", MARGIN);
    amount_add_with_unit(out, &drawing->graph->measure, drawing->graph->root->total.now);
    buffer_add(out, "</text></g>\n");
}

static void add_node_data(const struct drawing *drawing, const struct flame_node *node)
{
    struct paint paint = paint_of(drawing, node);
    const uint64_t numbers[] = {node->depth, node->frame ? node->frame->index + 1 : 0,
                                paint.colour * SHADES + paint.shade};

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_add_unsigned(drawing->out, numbers[i]);
        buffer_add_char(drawing->out, ',');
    }
    amount_add_exact(drawing->out, node->total.now);
    if (drawing->graph->is_comparison) {
        buffer_add_char(drawing->out, ',');
        amount_add_exact(drawing->out, node->total.before);
    }
}

/* graph.js has its type. It is in lines, and cut by comments, since libxml2 refuses a text of over
 * 10 MB. */
static void add_data(const struct drawing *drawing)
{
    enum { LINE = 1 << 10 };
    const struct flame_graph *graph = drawing->graph;
    struct buffer *out = drawing->out;

    buffer_add(out, "<metadata id=\"data\">{");
    json_add_text_member(out, "unit", graph->measure.unit);
    buffer_add_format(out,
                      ",\"isComparison\":%s,\"layout\":{\"margin\":%d,\"header\":%d,\"row\":%d,"
                      "\"narrowest\":%g,\"characterWidth\":%g},\"paints\":[",
                      graph->is_comparison ? "true" : "false", MARGIN, HEADER, ROW, NARROWEST,
                      CHARACTER_WIDTH);
    for (unsigned i = 0; i < COLOURS * SHADES; i++)
        buffer_add_format(out, "%s\"%s shade%u\"", i > 0 ? "," : "", colours[i / SHADES].class,
                          i % SHADES);
    buffer_add(out, "],\"frames\":[[\"all\",\"\"]");
    vector_each(frame, &graph->frames) {
        buffer_add(out, (*frame)->index % LINE == 0 ? ",<!---->\n[" : ",[");
        add_json_as_xml(out, (*frame)->name);
        buffer_add_char(out, ',');
        add_json_as_xml(out, basename((*frame)->module));
        buffer_add_char(out, ']');
    }
    buffer_add(out, "],\"nodes\":[");
    for (size_t i = 0; i < graph->nodes.count; i++) {
        buffer_add(out, i == 0 ? "" : i % LINE == 0 ? ",<!---->\n" : ",");
        add_node_data(drawing, graph->nodes.items[i]);
    }
    buffer_add(out, "]}</metadata>\n");
}

void flame_write_svg(const struct flame_graph *graph, struct buffer *out)
{
    struct drawing drawing = {graph, out};

    measure(&drawing);
    buffer_add_format(out,
                      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
                      "viewBox=\"0 0 %d %u\">\n<title>",
                      WIDTH, drawing.height, WIDTH, drawing.height);
    add_title(&drawing);
    buffer_add_format(out,
                      "</title>\n<style><![CDATA[\n%s]]></style>\n"
                      "<rect class=\"page\" width=\"100%%\" height=\"100%%\"/>\n",
                      flame_style);
    add_frames(&drawing);
    add_header(&drawing);
    add_data(&drawing);
    buffer_add_format(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
}
