/* Writes a survey. docs/hang.md describes the JSON. */
#ifndef INSPECT_HANG_OUTPUT_H
#define INSPECT_HANG_OUTPUT_H

#include "inspect/hang/survey.h"

/* Each thread, with its call and its stack. */
void survey_add_threads_text(struct buffer *out, const struct survey *survey);

/* The findings, and who is left. */
void survey_add_verdict_text(struct buffer *out, const struct survey *survey);

void survey_add_json(struct buffer *out, const struct survey *survey);

#endif
