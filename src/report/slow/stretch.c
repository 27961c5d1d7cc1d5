#include "report/slow/stretch.h"

static void look_release(struct look *look)
{
    free(look->glimpse);
    free(look->stack);
    *look = (struct look){0};
}

static const struct stack *look_stack(struct look *look, struct report_context *context)
{
    if (look->glimpse) {
        look->stack = context->unwind(context, look->glimpse);
        free(look->glimpse);
        look->glimpse = NULL;
    }
    return look->stack;
}

void stretch_add_look(struct stretch *stretch, struct glimpse *glimpse, nanoseconds time)
{
    if (!glimpse)
        return;
    look_release(&stretch->earlier);
    stretch->earlier = stretch->latest;
    stretch->latest = (struct look){time, glimpse};
}

void stretch_drop_late_look(struct stretch *stretch, struct report_context *context,
                            const struct call *next)
{
    if (stretch->latest.glimpse && context->glimpse_is_at(stretch->latest.glimpse, next))
        look_release(&stretch->latest);
}

void stretch_hand_over(struct stretch *stretch, struct stretch *inner)
{
    if (stretch->latest.time < inner->since)
        return;
    inner->latest = stretch->latest;
    stretch->latest = (struct look){0};
}

void stretch_unwind(struct stretch *stretch, struct report_context *context)
{
    look_stack(&stretch->latest, context);
    look_stack(&stretch->earlier, context);
}

const struct stack *stretch_stack(struct stretch *stretch, struct report_context *context,
                                  nanoseconds end)
{
    nanoseconds middle = stretch->since + (end - stretch->since) / 2;
    struct look *best = &stretch->latest, *other = &stretch->earlier;

    if (llabs(other->time - middle) < llabs(best->time - middle)) {
        best = &stretch->earlier;
        other = &stretch->latest;
    }
    return look_stack(best, context) ?: look_stack(other, context);
}

void stretch_release(struct stretch *stretch)
{
    if (stretch->latest.time == 0 && stretch->earlier.time == 0)
        return;
    look_release(&stretch->latest);
    look_release(&stretch->earlier);
}
