/* The reports that were asked for, and what they need of the trace. */
#ifndef CLI_OPTIONS_REPORTS_H
#define CLI_OPTIONS_REPORTS_H

#include "report/report.h"

struct chosen_report {
    const struct report_kind *kind;
    const void *settings;
};

struct report_options {
    struct chosen_report chosen[MAX_OBSERVERS];
    size_t count;

    /* Once the options are settled, and NULL if there is no report. */
    struct report_needs *needs;
    struct syscall_set
        *selected; /* by the user, if the engine's set is wider, as for --dump-on too */
    bool replace_log;
};

struct options;

/* For a report that has settings, which must last as the options do. Repeating one does nothing. */
void options_add_report(struct options *options, const struct report_kind *kind,
                        const void *settings);

/* Whether the user has picked out some, with -e, -P, --lib and the like. */
bool options_select_calls(const struct options *options);

/* After the user's selection of syscalls is known. */
struct error *reports_settle(struct options *options) MUST_CHECK;

#endif
