/* --profile, --counters and --flame, and the formats of a flame graph. */
#ifndef CLI_OPTIONS_PROFILE_H
#define CLI_OPTIONS_PROFILE_H

#include "flame/calls.h"
#include "sample/sample.h"

enum { DEFAULT_FREQUENCY = 99, MAX_FREQUENCY = 10000 };

struct profile_options {
    struct sampling sampling;
    bool counters;
    const char *folded_paths[2]; /* to draw */
    size_t folded_count;

    const char *subject; /* for titles */
    flame_writer *write;
    struct call_graph_settings calls;
};

struct options;

/* Sets the action if one of those options was given, and adds the report for a graph of -k. */
struct error *profile_choose_action(struct options *options) MUST_CHECK;

#endif
