#include "trial.h"

#include "fast/plan/recording.h"
#include "output/json_value.h"
#include "output/text_value.h"
#include "proc/memory.h"

#include <errno.h>
#include <linux/netlink.h>

enum { ROOM = 1 << 18, MAX_ERRNO = 4095 };

/* The hooks of the interpreter have no context. */
static const struct trial *current;
static enum phase now;

static struct decode_pool pool;
static struct buffer last_text;

size_t capture_read_carefully(void *bytes, uint64_t address, size_t size)
{
    static pid_t self;

    self = self ?: getpid();
    if (current->is_mapped && !current->is_mapped(current, address))
        return 0;
    return memory_read_some(self, address, bytes, size);
}

bool capture_is_netlink(int fd)
{
    return fd == NETLINK_FD;
}

void capture_floats(uint64_t registers[MAX_FLOAT_ARGUMENTS])
{
    for (size_t i = 0; i < MAX_FLOAT_ARGUMENTS; i++) {
        double value = (double)i + (now == PHASE_ENTRY ? 0.5 : 100.1);
        memcpy(&registers[i], &value, sizeof value);
    }
}

bool capture_errno(const struct capture *capture, int *error)
{
    (void)capture;
    *error = now == PHASE_EXIT ? ENOTDIR : EDOM;
    return true;
}

static ssize_t read_live(struct source *source, enum phase phase, remote_addr address, void *bytes,
                         size_t size)
{
    (void)source;
    assert_int_equal(phase, now);
    return (ssize_t)capture_read_carefully(bytes, address, size);
}

static bool live_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                      struct buffer *out)
{
    uint64_t floats[MAX_FLOAT_ARGUMENTS];
    struct float_result result = {0};
    int number = NETLINK_ROUTE;

    (void)source, (void)phase;
    capture_floats(floats);
    memcpy(&result.wide, floats, sizeof result.wide);
    memcpy(&result.narrow, floats, sizeof result.narrow);
    if (fact == FACT_FLOAT_ARGUMENTS)
        buffer_add_bytes(out, floats, sizeof floats);
    else if (fact == FACT_FLOAT_RESULT)
        buffer_add_bytes(out, &result, sizeof result);
    else if (fact == FACT_ERRNO ? capture_errno(NULL, &number)
                                : fact == FACT_NETLINK_PROTOCOL && capture_is_netlink((int)key))
        buffer_add_bytes(out, &number, sizeof number);
    else
        return false;
    return true;
}

/* What a recording falls back on, by when any descriptor may have been closed. */
struct later {
    struct source source;
    const char *label;
};

static bool later_fact(struct source *source, enum phase phase, enum fact fact, int64_t key,
                       struct buffer *out)
{
    (void)phase, (void)key, (void)out;
    if (fact != FACT_BOOT_TIME && fact != FACT_INTERFACE_NAME && fact != FACT_GENERIC_FAMILY &&
        fact != FACT_CONTROL_LIMIT)
        fail_msg("%s asks for fact %d too late", CONTAINER_OF(source, struct later, source)->label,
                 fact);
    return false;
}

static void assert_same_pieces(const uint8_t *a, const uint8_t *b, size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t length = sizeof(struct piece) + ((const struct piece *)(a + at))->size;
        assert_memory_equal(a + at, b + at, length);
        at += align_up(length, PIECE_ALIGNMENT);
    }
}

/* Where careful reads meet no fault, direct ones must not either, and must give the same. */
static bool record(const struct trial *trial, uint64_t result, struct recording recordings[2])
{
    static uint64_t rooms[3][ROOM / sizeof(uint64_t)];
    const struct buffer *steps = &trial->plan->steps[now];
    uint8_t *room = (uint8_t *)rooms[now], *spare = (uint8_t *)rooms[2];
    struct capture careful = {trial->arguments, trial->stack_pointer, result};

    if (now == PHASE_EXIT && !trial->is_function) {
        careful.entry = recordings[PHASE_ENTRY].pieces;
        careful.entry_end = careful.entry + recordings[PHASE_ENTRY].size;
    }
    recordings[now].pieces = room;
    if (steps->length == 0)
        return true;

    struct capture direct = careful;
    careful.next = spare, careful.limit = spare + ROOM;
    direct.next = room, direct.limit = room + ROOM, direct.may_fault = true;
    if (!capture_run((const void *)steps->bytes, &careful))
        return false;
    assert_true(capture_run((const void *)steps->bytes, &direct));
    recordings[now].size = (size_t)(direct.next - room);
    assert_int_equal(careful.next - spare, recordings[now].size);
    assert_same_pieces(spare, room, recordings[now].size);
    return true;
}

struct decoding {
    struct decoded_call *decoded;
    struct text_style style;
    struct text_progress progress;
    struct buffer text;
};

static void begin(struct decoding *decoding, struct decode_pool *pool, const struct call *call,
                  struct source *source)
{
    *decoding = (struct decoding){decode_call_begin(pool, call, source),
                                  .style.constants = pool->options.constants};
    text_add_arguments(&decoding->text, &decoding->style, decoding->decoded->arguments, false,
                       &decoding->progress);
    buffer_add_char(&decoding->text, '|');
}

static void end(struct decoding *decoding, struct source *source)
{
    const struct decoded_call *decoded = decoding->decoded;
    struct buffer *text = &decoding->text;
    struct json_writer json = {0};

    decode_call_end(decoding->decoded, source);
    text_add_arguments(text, &decoding->style, decoded->arguments, true, &decoding->progress);
    buffer_add(text, " = ");
    if (decoded->result)
        text_add_value(text, &decoding->style, decoded->result);
    buffer_add_format(text, " errno %d ", decoded->error);
    if (decoded->note)
        text_add_value(text, &decoding->style, decoded->note);
    buffer_add(text, "\n{");
    json_add_value_member(&json, text, "args", decoded->arguments);
    json_add_value_member(&json, text, "result", decoded->result);
    json_add_value_member(&json, text, "note", decoded->note);
    json_add_side_tables(&json, text);
    json_writer_free(&json);
}

static struct call call_of(const struct trial *trial)
{
    struct call call = {.abi = abis,
                        .desc = trial->desc,
                        .name = trial->desc->name,
                        .library = trial->is_function ? "library" : NULL,
                        .register_count = CAPTURE_ARGUMENTS,
                        .stack_pointer = trial->stack_pointer,
                        .stack_arguments = trial->stack_pointer + CAPTURE_STACK_ARGUMENTS};

    memcpy(call.registers, trial->arguments, sizeof trial->arguments);
    return call;
}

bool trial_run(const struct trial *trial)
{
    struct source live = {read_live, live_fact};
    struct later later = {{.fact = later_fact}, trial->label};
    struct recording recordings[2];
    struct call call = call_of(trial);
    struct decoding expected, actual;

    pool.options = trial->options;
    recording_init(&recordings[PHASE_ENTRY], &later.source);
    recording_init(&recordings[PHASE_EXIT], &later.source);
    current = trial;
    now = PHASE_ENTRY;
    if (!record(trial, 0, recordings))
        return false;
    begin(&expected, &pool, &call, &live);
    begin(&actual, &pool, &call, &recordings[PHASE_ENTRY].source);

    call.result = trial->perform(trial);
    call.error = !trial->is_function && -call.result <= MAX_ERRNO ? (int)-call.result : 0;
    call.state = CALL_RETURNED;
    now = PHASE_EXIT;

    /* An exit that the plan gives up on is read at a stop, after an entry that was not. */
    bool is_whole = record(trial, call.result, recordings);
    end(&expected, &live);
    end(&actual, is_whole ? &recordings[PHASE_EXIT].source : &live);

    bool has_missed = recordings[PHASE_ENTRY].has_missed || recordings[PHASE_EXIT].has_missed;
    if (has_missed || strcmp(buffer_text(&expected.text), buffer_text(&actual.text)) != 0)
        fail_msg("%s%s:\nlive:     %s\nrecorded: %s", trial->label, has_missed ? " missed" : "",
                 buffer_text(&expected.text), buffer_text(&actual.text));
    decode_call_release(&pool, expected.decoded);
    decode_call_release(&pool, actual.decoded);
    buffer_free(&expected.text);
    buffer_free(&last_text);
    last_text = actual.text;
    return is_whole;
}

const char *trial_text(void)
{
    return buffer_text(&last_text);
}

void trial_free(void)
{
    buffer_free(&last_text);
    decode_pool_free(&pool);
}

bool trial_plan_and_run(struct trial trial)
{
    struct plan_limits limits = {trial.options.string_limit, trial.options.array_limit,
                                 trial.options.verbose};
    struct plan plan;

    assert_non_null(trial.desc);
    trial.label = trial.desc->name;
    trial.plan = &plan;

    bool is_captured =
        plan_make(&plan, trial.desc, trial.is_function, &limits) && trial_run(&trial);
    plan_free(&plan);
    return is_captured;
}
