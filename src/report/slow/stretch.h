/* A thread's time in one call, or between two, and the looks that were taken at it meanwhile. */
#ifndef REPORT_SLOW_STRETCH_H
#define REPORT_SLOW_STRETCH_H

#include "report/report.h"

struct look {
    nanoseconds time;        /* 0 if none was taken */
    struct glimpse *glimpse; /* until it is unwound */
    struct stack *stack;
};

struct stretch {
    nanoseconds since;
    nanoseconds look_due; /* 0 if no more looks are wanted */
    bool awaits_look;
    struct look latest, earlier;

    /* When a look was first asked for, or 0. */
    nanoseconds measured_at;
    struct scheduling measured;
};

/* Takes over the glimpse, if there is one. Keeps the look before it, and drops any older one. */
void stretch_add_look(struct stretch *stretch, struct glimpse *glimpse, nanoseconds time);

/* A look that finds the thread at the next call came too late. */
void stretch_drop_late_look(struct stretch *stretch, struct report_context *context,
                            const struct call *next);

/* Moves the latest look to a stretch that lies inside this one, if it was taken there. */
void stretch_hand_over(struct stretch *stretch, struct stretch *inner);

/* Unwinds what has been seen, while the process is still there to give names. */
void stretch_unwind(struct stretch *stretch, struct report_context *context);

/* From the look nearest its middle, or NULL. It lasts until the stretch changes. */
const struct stack *stretch_stack(struct stretch *stretch, struct report_context *context,
                                  nanoseconds end);
void stretch_release(struct stretch *stretch);

#endif
