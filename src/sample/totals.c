/* How --counters shows its totals. */
#include "flame/amounts.h"
#include "output/json_syntax.h"
#include "report/wording.h"
#include "sample/counters.h"

enum { VALUE_WIDTH = 16, NAME_WIDTH = 18 };

static const struct row {
    const char *name, *key;
    const char *ratio; /* what the value is, divided by that of the base; or NULL */
    enum counter base;
} rows[COUNTERS] = {
    [COUNTER_SWITCHES] = {"context switches", "context_switches"},
    [COUNTER_MIGRATIONS] = {"CPU migrations", "cpu_migrations"},
    [COUNTER_CYCLES] = {"cycles", "cycles"},
    [COUNTER_INSTRUCTIONS] = {"instructions", "instructions"},
    [COUNTER_CACHE_REFERENCES] = {"cache references", "cache_references"},
    [COUNTER_CACHE_MISSES] = {"cache misses", "cache_misses", "references",
                              COUNTER_CACHE_REFERENCES},
    [COUNTER_BRANCHES] = {"branches", "branches"},
    [COUNTER_BRANCH_MISSES] = {"branch misses", "branch_misses", "branches", COUNTER_BRANCHES},
};

static bool find_ratio(const struct totals *totals, enum counter part, enum counter base,
                       double *ratio)
{
    const struct perf_count *a = &totals->counts[part], *b = &totals->counts[base];

    if (a->state != COUNT_KNOWN || b->state != COUNT_KNOWN || b->value == 0)
        return false;
    *ratio = (double)a->value / (double)b->value;
    return true;
}

static void add_line(struct buffer *out, const char *value, const char *name, const char *remark)
{
    buffer_add_format(out, "%*s  %-*s%s\n", VALUE_WIDTH, value, *remark ? NAME_WIDTH : 0, name,
                      remark);
}

static void add_time_line(struct buffer *out, nanoseconds time, const char *name,
                          const char *remark)
{
    auto_free char *value = xasprintf("%.3f s", (double)time / SECOND);

    add_line(out, value, name, remark);
}

static void add_usage(struct buffer *out, const struct totals *totals)
{
    const struct usage *usage = &totals->usage;
    double busy =
        percent((double)(usage->user_time + usage->system_time), (double)totals->wall_time);
    auto_free char *cpus = xasprintf("%.2f CPUs busy", busy / 100);
    auto_buffer struct buffer faults = {0}, major = {0};

    add_time_line(out, totals->wall_time, "wall time", cpus);
    add_time_line(out, usage->user_time, "user time", "");
    add_time_line(out, usage->system_time, "system time", "");
    add_line(out, phrase_bytes(usage->peak_memory).text, "peak memory", "");
    amount_add_grouped(&faults, (double)usage->faults);
    amount_add_grouped(&major, (double)usage->major_faults);
    buffer_add(&major, " major");
    add_line(out, buffer_text(&faults), "page faults", buffer_text(&major));
}

static const char *absence(const struct perf_count *count)
{
    return count->state == COUNT_UNSUPPORTED ? "not supported" : "not counted";
}

static void add_counter(struct buffer *out, const struct totals *totals, enum counter counter)
{
    const struct perf_count *count = &totals->counts[counter];
    const struct row *row = &rows[counter];
    auto_buffer struct buffer value = {0}, remark = {0};
    double ratio;

    if (count->state != COUNT_KNOWN) {
        bool is_denied = counter == COUNTER_MIGRATIONS && totals->access == PERF_USER_MODE;
        add_line(out, absence(count), row->name, is_denied ? "without root" : "");
        return;
    }
    amount_add_grouped(&value, (double)count->value);
    if (row->ratio && find_ratio(totals, counter, row->base, &ratio))
        buffer_add_format(&remark, "%.2f%% of %s, ", 100 * ratio, row->ratio);
    if (count->share < 1)
        buffer_add_format(&remark, "scaled from %.0f%% of the time, ", 100 * count->share);
    if (counter >= COUNTER_CYCLES && totals->access == PERF_USER_MODE)
        buffer_add(&remark, "user mode only, ");
    remark.length -= MIN(remark.length, strlen(", "));
    add_line(out, buffer_text(&value), row->name, buffer_text(&remark));
}

static void add_ipc(struct buffer *out, const struct totals *totals)
{
    auto_free char *value = NULL;
    double ipc;

    if (find_ratio(totals, COUNTER_INSTRUCTIONS, COUNTER_CYCLES, &ipc))
        value = xasprintf("%.2f", ipc);
    add_line(out, value ?: absence(&totals->counts[COUNTER_CYCLES]), "IPC", "");
}

void totals_write_text(const struct totals *totals, const char *subject, struct buffer *out)
{
    buffer_add(out, "Counters of ");
    wording_add_name(out, subject);
    buffer_add(out, ":\n\n");
    add_usage(out, totals);
    for (enum counter counter = 0; counter < COUNTERS; counter++) {
        add_counter(out, totals, counter);
        if (counter == COUNTER_INSTRUCTIONS)
            add_ipc(out, totals);
    }
}

static void add_scaled_member(struct buffer *out, const struct totals *totals)
{
    json_open_object(out, "scaled");
    for (enum counter counter = 0; counter < COUNTERS; counter++)
        if (totals->counts[counter].state == COUNT_KNOWN && totals->counts[counter].share < 1) {
            json_add_key(out, rows[counter].key);
            amount_add_exact(out, totals->counts[counter].share);
        }
    buffer_add_char(out, '}');
}

void totals_write_json(const struct totals *totals, struct buffer *out)
{
    double ipc;

    json_begin_object(out, "counters");
    json_add_number_member(out, "wall_ns", totals->wall_time);
    json_add_number_member(out, "user_ns", totals->usage.user_time);
    json_add_number_member(out, "system_ns", totals->usage.system_time);
    json_add_number_member(out, "peak_memory_bytes", (int64_t)totals->usage.peak_memory);
    json_add_number_member(out, "page_faults", (int64_t)totals->usage.faults);
    json_add_number_member(out, "major_faults", (int64_t)totals->usage.major_faults);
    for (enum counter counter = 0; counter < COUNTERS; counter++)
        json_add_known_member(out, rows[counter].key, (int64_t)totals->counts[counter].value,
                              totals->counts[counter].state == COUNT_KNOWN);
    json_add_key(out, "ipc");
    if (find_ratio(totals, COUNTER_INSTRUCTIONS, COUNTER_CYCLES, &ipc))
        amount_add_exact(out, ipc);
    else
        buffer_add(out, "null");
    json_add_bool_member(out, "user_mode_only", totals->access == PERF_USER_MODE);
    add_scaled_member(out, totals);
    buffer_add(out, "}\n");
}
