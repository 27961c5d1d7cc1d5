/* The status word of wait4. Text shows the tests that it satisfies; typed outputs get fields. */
#include "decode/decoder.h"

enum {
    SIGNAL_MASK = 0x7f,
    STOPPED = 0x7f,
    CONTINUED = 0xffff,
    CORE_DUMPED = 0x80,
    SYSCALL_STOP = 0x80,
    CODE_SHIFT = 8,
    EVENT_SHIFT = 16,
};

struct status {
    struct decoder *decoder;
    struct value *terms, *fields;
};

static void add_integer_field(struct status *status, const char *name, uint32_t number)
{
    value_add(status->fields, name, value_integer(status->decoder->arena, number, 0));
}

static struct value *add_test(struct status *status, const char *state, const char *template)
{
    value_add(status->fields, "state", value_notation(status->decoder->arena, state));
    return value_add(status->terms, NULL, value_notation(status->decoder->arena, template));
}

/* Within a test, a signal has its name whatever -X says. */
static void add_signal(struct status *status, struct value *test, uint32_t signal)
{
    struct decoder *decoder = status->decoder;

    value_add(status->fields, "signal", decode_number(decoder, TYPE(signal), signal));
    if (signal_name(signal))
        value_add_name(decoder->arena, test, signal_name(signal));
    else
        value_add(test, NULL, value_integer(decoder->arena, signal, 0));
}

/* Each of these returns the bits of the low half that it has not accounted for. */

static uint32_t add_exited(struct status *status, uint32_t code, uint32_t low)
{
    struct value *test = add_test(status, "exited", "{WIFEXITED(s) && WEXITSTATUS(s) == %}");

    value_add(test, NULL, value_integer(status->decoder->arena, code, 0));
    add_integer_field(status, "exit_status", code);
    return low;
}

static uint32_t add_killed(struct status *status, uint32_t code, uint32_t low)
{
    struct value *test =
        low & CORE_DUMPED
            ? add_test(status, "dumped", "{WIFSIGNALED(s) && WTERMSIG(s) == % && WCOREDUMP(s)}")
            : add_test(status, "killed", "{WIFSIGNALED(s) && WTERMSIG(s) == %}");

    add_signal(status, test, low & SIGNAL_MASK);
    return code << CODE_SHIFT;
}

static uint32_t add_stopped(struct status *status, uint32_t code)
{
    struct value *test =
        code & SYSCALL_STOP
            ? add_test(status, "syscall_stop", "{WIFSTOPPED(s) && WSTOPSIG(s) == % | 0x80}")
            : add_test(status, "stopped", "{WIFSTOPPED(s) && WSTOPSIG(s) == %}");

    add_signal(status, test, code & SIGNAL_MASK);
    return 0;
}

static void add_event(struct status *status, uint32_t event)
{
    struct decoder *decoder = status->decoder;
    struct value *term = value_add(status->terms, NULL, value_notation(decoder->arena, "%<<16"));

    value_add(term, NULL, decode_number(decoder, TYPE(ptrace_event), event));
    value_add(status->fields, "event", decode_number(decoder, TYPE(ptrace_event), event));
}

/* Returns the bits that no term accounts for. */
static uint32_t add_terms(struct status *status, uint32_t word)
{
    uint32_t low = (uint8_t)word, code = (uint8_t)(word >> CODE_SHIFT), rest;

    if (word == CONTINUED) {
        add_test(status, "continued", "{WIFCONTINUED(s)}");
        return 0;
    }
    if (low == STOPPED)
        rest = add_stopped(status, code);
    else if ((low & SIGNAL_MASK) == 0)
        rest = add_exited(status, code, low);
    else if ((low & SIGNAL_MASK) != STOPPED)
        rest = add_killed(status, code, low);
    else
        return word;
    if (word >> EVENT_SHIFT)
        add_event(status, word >> EVENT_SHIFT);
    return rest;
}

EXTERN_TYPE(wait_status)
{
    uint32_t word = (uint32_t)place_unsigned(place, 0, sizeof word);
    struct status status = {decoder, value_new(decoder->arena, VALUE_JOINED),
                            value_new(decoder->arena, VALUE_STRUCT)};
    uint32_t rest = add_terms(&status, word);

    if (rest != 0)
        value_add(status.terms, NULL, value_integer(decoder->arena, rest, VALUE_HEX));
    add_integer_field(&status, "raw", word);

    struct value *value = value_notation(decoder->arena, "%");
    value_add(value, NULL, status.terms);
    value->meaning = status.fields;
    return value;
}
