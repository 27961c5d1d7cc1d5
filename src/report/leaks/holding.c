#include "report/leaks/holding.h"

#include "base/text.h"
#include "output/json_event.h"
#include "report/wording_stack.h"

#include <inttypes.h>

enum { FEWEST_GROWING = 3, FRAMES_SHOWN = 6 };

struct survivors {
    struct site *site;
    descriptor_list descriptors;
};

/* A server's connections come and go, so only those count that have outlived any that was closed.
 * What a program opens as it starts, and no later, is its furniture. */
static struct held_group judge(const struct survivors *survivors, const struct process *process)
{
    struct held_group group = {survivors->site, survivors->descriptors.count};
    nanoseconds first = process->ended, last = process->began;
    size_t overdue = 0;

    vector_each(descriptor, &survivors->descriptors) {
        nanoseconds since = (*descriptor)->since;
        first = MIN(first, since);
        last = MAX(last, since);
        overdue += process->ended - since > group.site->longest_life;
    }

    bool is_furniture = process->cause != START_ATTACHED &&
                        last - process->began < (process->ended - process->began) / 4;
    group.is_growing = overdue >= FEWEST_GROWING && !is_furniture;
    if (group.is_growing)
        group.rate = (double)(group.count - 1) * SECOND / (double)MAX(process->ended - first, 1);
    group.targets = open_targets_of(&survivors->descriptors);
    return group;
}

static int worst_first(const void *left, const void *right)
{
    const struct held_group *a = left, *b = right;

    return COMPARE(b->is_growing, a->is_growing)
               ?: COMPARE(b->count, a->count) ?: strcmp(a->targets.top[0].name, b->targets.top[0].name);
}

static void add_group(struct holding *holding, struct held_group group)
{
    group.site->users++;
    holding->unclosed += group.count;
    holding->growing += group.is_growing ? group.count : 0;
    holding->rate += group.rate;
    vector_push(&holding->groups, group);
}

static void add_survivor(struct map *by_site, struct site *site,
                         const struct descriptor *descriptor)
{
    struct survivors *survivors = map_get(by_site, (uintptr_t)site) ?: NEW(struct survivors);

    survivors->site = site;
    vector_push(&survivors->descriptors, descriptor);
    map_put(by_site, (uintptr_t)site, survivors);
}

struct holding *holding_new(const struct process *process, size_t slot, uint64_t limit)
{
    struct holding *holding = NEW(struct holding);
    struct map by_site = {0};
    descriptor_list older = {0};

    *holding = (struct holding){.pid = process->pid,
                                .has_exited = process->has_exited,
                                .open = process->descriptors->by_number.count,
                                .limit = limit};
    memcpy(holding->name, process->name, sizeof holding->name);
    map_each(const struct descriptor, descriptor, &process->descriptors->by_number) {
        if (descriptor->notes[slot])
            add_survivor(&by_site, descriptor->notes[slot], descriptor);
        else if (descriptor->origin == DESCRIPTOR_OLDER && process->cause == START_ATTACHED)
            vector_push(&older, descriptor);
    }
    map_each(struct survivors, survivors, &by_site) {
        add_group(holding, judge(survivors, process));
        vector_free(&survivors->descriptors);
        free(survivors);
    }
    vector_sort(&holding->groups, worst_first);
    holding->older = open_targets_of(&older);
    vector_free(&older);
    map_free(&by_site);
    return holding;
}

void holding_free(struct holding *holding)
{
    vector_each(group, &holding->groups) {
        group->site->users--;
        open_targets_free(&group->targets);
    }
    vector_free(&holding->groups);
    open_targets_free(&holding->older);
    free(holding);
}

/* Negative if the limit is not on its way. */
static nanoseconds time_left(const struct holding *holding)
{
    const double century = 100 * 365.25 * 24 * 3600;

    if (holding->rate == 0 || holding->limit == 0)
        return -1;

    double room = (double)(holding->limit - MIN(holding->open, holding->limit));
    return (nanoseconds)(MIN(room / holding->rate, century) * SECOND);
}

static struct phrase phrase_rate(double rate)
{
    const char *unit = rate >= 1 ? "s" : rate >= 1 / 60.0 ? "min" : "h";

    rate *= rate >= 1 ? 1 : rate >= 1 / 60.0 ? 60 : 3600;
    return phrase("+%.*f/%s", rate < 10, rate, unit);
}

static void add_heading(struct buffer *out, const struct holding *holding)
{
    nanoseconds left = time_left(holding);

    wording_add_name(out, holding->name);
    buffer_add_format(out, " (pid %d) %s %zu descriptor%s open", holding->pid,
                      holding->has_exited ? "ended with" : "has", holding->open,
                      plural(holding->open));
    if (left == 0)
        buffer_add_format(out, ", which is its limit");
    else if (left > 0)
        buffer_add_format(out, "; at %s it %s its limit of %" PRIu64 " in %s",
                          phrase_rate(holding->rate).text,
                          holding->has_exited ? "would reach" : "reaches", holding->limit,
                          phrase_duration(left).text);
    buffer_add_char(out, '\n');
}

static void add_targets(struct buffer *out, const struct open_targets *targets, size_t shown)
{
    size_t rest = targets->total;

    for (size_t i = 0; i < MIN(targets->count, shown); i++) {
        buffer_add_format(out, "%26s", "");
        wording_add_name(out, targets->top[i].name);
        if (targets->top[i].count > 1)
            buffer_add_format(out, " x%zu", targets->top[i].count);
        rest -= targets->top[i].count;
        if (i + 1 == MIN(targets->count, shown) && rest > 0)
            buffer_add_format(out, ", and %zu more", rest);
        buffer_add_char(out, '\n');
    }
}

void holding_add_text(struct buffer *out, const struct holding *holding, size_t groups)
{
    size_t rest = holding->unclosed;

    add_heading(out, holding);
    for (size_t i = 0; i < MIN(holding->groups.count, groups); i++) {
        const struct held_group *group = &holding->groups.items[i];
        buffer_add_format(out, "%-7s %6zu %9s  ", group->is_growing ? "GROWING" : "steady",
                          group->count, group->is_growing ? phrase_rate(group->rate).text : "");
        wording_add_stack(out, group->site->stack, FRAMES_SHOWN);
        buffer_add_char(out, '\n');
        add_targets(out, &group->targets, group->is_growing ? MAX(groups / 3, 1) : 1);
        rest -= group->count;
    }
    if (rest > 0)
        buffer_add_format(out, "%-7s %6zu %9s  from other places; -v lists them\n", "", rest, "");
    if (holding->older.total > 0)
        buffer_add_format(out, "%-7s %6zu %9s  open before the attach\n", "older",
                          holding->older.total, "");
    add_targets(out, &holding->older, groups);
}

static void add_json_targets(struct buffer *out, const struct open_targets *targets)
{
    json_add_number_member(out, "count", (int64_t)targets->total);
    json_open_array(out, "targets");
    for (size_t i = 0; i < targets->count; i++) {
        json_open_element(out);
        json_add_text_member(out, "name", targets->top[i].name);
        json_add_number_member(out, "count", (int64_t)targets->top[i].count);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void add_json_rate(struct buffer *out, double rate)
{
    json_add_key(out, "per_second");
    buffer_add_format(out, "%.6g", rate);
}

static void add_json_process(struct json_writer *writer, struct buffer *out,
                             const struct holding *holding)
{
    json_begin_object(out, "fd_usage");
    json_add_number_member(out, "pid", holding->pid);
    json_add_bytes_member(writer, out, "comm", holding->name);
    json_add_bool_member(out, "running", !holding->has_exited);
    json_add_number_member(out, "open", (int64_t)holding->open);
    json_add_known_member(out, "limit", (int64_t)holding->limit, holding->limit != 0);
    add_json_rate(out, holding->rate);
    json_add_known_member(out, "time_left_ns", time_left(holding), time_left(holding) >= 0);
    json_open_object(out, "before_attach");
    add_json_targets(out, &holding->older);
    buffer_add_char(out, '}');
    json_end_object(writer, out);
}

void holding_add_json(struct buffer *out, const struct holding *holding)
{
    struct json_writer writer = {0};

    add_json_process(&writer, out, holding);
    vector_each(group, &holding->groups) {
        json_begin_object(out, "fd_group");
        json_add_number_member(out, "pid", holding->pid);
        json_add_bool_member(out, "growing", group->is_growing);
        add_json_rate(out, group->rate);
        add_json_targets(out, &group->targets);
        json_add_stack_member(&writer, out, group->site->stack);
        json_end_object(&writer, out);
    }
    json_writer_free(&writer);
}
