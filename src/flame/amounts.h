/* Weights as text. */
#ifndef FLAME_AMOUNTS_H
#define FLAME_AMOUNTS_H

#include "flame/graph.h"

/* For a program to read: "1234" or "0.25". */
void amount_add_exact(struct buffer *out, double weight);

/* For a person: "1,234". */
void amount_add_grouped(struct buffer *out, double weight);

/* "1,234 samples" or "80 ms". */
void amount_add_with_unit(struct buffer *out, const struct flame_measure *measure, double weight);

static inline double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* By how many points a share has grown. */
static inline double share_change(struct weights part, struct weights whole)
{
    return percent(part.now, whole.now) - percent(part.before, whole.before);
}

#endif
