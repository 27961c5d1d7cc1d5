/* The forms that a settled graph can be written in. */
#ifndef FLAME_FORMATS_H
#define FLAME_FORMATS_H

#include "base/error.h"
#include "flame/graph.h"

typedef void flame_writer(const struct flame_graph *graph, struct buffer *out);

/* The functions with the most weight, as a table; and all of them, one JSON object a line. */
flame_writer flame_write_top, flame_write_json;

flame_writer flame_write_svg, flame_write_folded, flame_write_pprof;

/* Adds a folded file to a graph that is not settled yet. An error names the file and the line. */
struct error *flame_read_folded(struct flame_graph *graph, FILE *file, const char *name,
                                bool is_before) MUST_CHECK;

#endif
