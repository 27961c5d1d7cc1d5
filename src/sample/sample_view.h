/* A process as it was at a sample, for the unwinder. */
#ifndef SAMPLE_SAMPLE_VIEW_H
#define SAMPLE_SAMPLE_VIEW_H

#include "sample/sample.h"
#include "stack/process_view.h"

struct sample_view {
    struct process_view view;
    const struct sample *sample;
};

struct sample_view sample_view_of(const struct sample *sample);

#endif
