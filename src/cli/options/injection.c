/* Reads injections, such as "openat:error=ENOENT:when=3+". */
#include "cli/message.h"
#include "cli/options/syscall_names.h"
#include "cli/options/table.h"
#include "desc/lookup.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>

enum { MAX_CALL_COUNT = UINT16_MAX };

static bool parse_error(struct injection *injection, char *text)
{
    injection->error = find_errno(text);
    if (injection->error == 0 || injection->replaces)
        return false;
    injection->replaces = true;
    return true;
}

static void warn_about_result(uint64_t result)
{
    bool has_narrow_abi = abis[abi_count - 1].word_size < sizeof result;

    if (-result - 1 < MAX_ERRNO)
        message("Inadvertent injection of error %" PRIu64 " is possible for retval=%" PRIu64,
                -result, result);
    else if (has_narrow_abi && -(uint32_t)result - 1 < MAX_ERRNO)
        message("Inadvertent injection of error %" PRIu32
                " is possible in compat personality for retval=%" PRIu64,
                -(uint32_t)result, result);
    else if (has_narrow_abi && result > UINT32_MAX)
        message("Injected return value %" PRIu64 " will be clipped to %" PRIu32
                " in compat personality",
                result, (uint32_t)result);
}

static bool parse_result(struct injection *injection, char *text)
{
    char *end;

    errno = 0;
    injection->result = strtoull(text, &end, 0);
    if (errno != 0 || end == text || *end != '\0' || injection->replaces)
        return false;
    warn_about_result(injection->result);
    injection->replaces = true;
    return true;
}

static bool parse_signal(struct injection *injection, char *text)
{
    injection->signal = find_signal(text);
    return injection->signal > 0 && injection->signal < NSIG;
}

static bool parse_stand_in(struct injection *injection, char *text)
{
    const struct call_desc *desc = abi_syscall_by_name(abis, text);

    injection->stand_in = desc && (desc->classes & CLASS_PURE) ? desc->name : NULL;
    return injection->stand_in;
}

static bool parse_delay(struct meddling *meddling, const char *text)
{
    meddling->delays = true;
    return parse_short_time(text, &meddling->delay);
}

/* @argN=HEX */
static bool parse_poke(struct meddling *meddling, const char *text)
{
    const size_t prefix = strlen("@arg");

    if (strncmp(text, "@arg", prefix) != 0 || text[prefix] < '1' ||
        text[prefix] > '0' + SYSCALL_ARGUMENTS || text[prefix + 1] != '=')
        return false;

    struct poke *poke = &meddling->pokes[text[prefix] - '1'];
    if (poke->size > 0)
        return false;
    for (text += prefix + 2; isxdigit((unsigned char)text[0]) && isxdigit((unsigned char)text[1]) &&
                             poke->size < MAX_POKE_SIZE;
         text += 2)
        poke->bytes[poke->size++] = (uint8_t)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    return poke->size > 0 && *text == '\0';
}

static bool parse_pokes(struct meddling *meddling, char *list)
{
    for (const char *poke; (poke = strsep(&list, ","));)
        if (!parse_poke(meddling, poke))
            return false;
    return true;
}

/* FIRST[..LAST][+[STEP]] */
static bool parse_when(struct injection *injection, char *text)
{
    char *step = text, *range = strsep(&step, "+"), *dots = strstr(range, "..");

    if (dots)
        *dots = '\0';
    if (!parse_number(range, 1, MAX_CALL_COUNT, &injection->first))
        return false;
    injection->last = step ? UINT64_MAX : injection->first;
    injection->step = 1;
    return (!dots ||
            parse_number(dots + 2, injection->first, MAX_CALL_COUNT - 1, &injection->last)) &&
           (!step || !*step || parse_number(step, 1, MAX_CALL_COUNT, &injection->step));
}

enum key { ERROR, STAND_IN, WHEN, RESULT, SIGNAL, DELAY_ENTRY, DELAY_EXIT, POKE_ENTRY, POKE_EXIT };

static bool parse_value(struct injection *injection, enum key key, char *text)
{
    switch (key) {
    case ERROR:
        return parse_error(injection, text);
    case STAND_IN:
        return parse_stand_in(injection, text);
    case WHEN:
        return parse_when(injection, text);
    case RESULT:
        return parse_result(injection, text);
    case SIGNAL:
        return parse_signal(injection, text);
    case DELAY_ENTRY:
    case DELAY_EXIT:
        return parse_delay(key == DELAY_ENTRY ? &injection->entry : &injection->exit, text);
    default:
        return parse_pokes(key == POKE_ENTRY ? &injection->entry : &injection->exit, text);
    }
}

/* A fault has only the first three keys, and an error whether or not it names one. */
static bool parse_settings(struct injection *injection, char *settings, bool is_fault)
{
    static const struct choice keys[] = {
        {"error", ERROR},
        {"syscall", STAND_IN},
        {"when", WHEN},
        {"retval", RESULT},
        {"signal", SIGNAL},
        {"delay_enter", DELAY_ENTRY},
        {"delay_exit", DELAY_EXIT},
        {"poke_enter", POKE_ENTRY},
        {"poke_exit", POKE_EXIT},
        {0},
    };
    unsigned seen = 0;

    for (char *value; (value = strsep(&settings, ":"));) {
        if (*value == '\0')
            continue;
        int key = find_choice(keys, strsep(&value, "="));
        if (!value || key == NO_CHOICE || (is_fault && key > WHEN) || (seen & 1U << key) ||
            !parse_value(injection, (enum key)key, value))
            return false;
        seen |= key == WHEN ? 0 : 1U << key;
    }
    if (is_fault && !injection->replaces)
        injection->error = ENOSYS;
    injection->replaces |= is_fault;
    return is_fault || (seen & ~(1U << STAND_IN));
}

static struct error *add(struct options *options, const char *text, bool is_fault)
{
    struct injection *injection = NEW(struct injection);
    auto_free char *copy = xstrdup(text);
    char *settings = copy;

    injection->first = injection->step = 1;
    injection->last = UINT64_MAX;
    vector_push(&options->engine.injections, injection);

    struct error *error = syscall_set_parse(&injection->syscalls, strsep(&settings, ":"), false);
    injection->syscalls.unknown = false;
    if (error || parse_settings(injection, settings, is_fault))
        return error;
    return error_new("invalid %s argument '%s'", is_fault ? "fault" : "inject", text);
}

static struct error *add_injection(struct options *options, struct argument injection)
{
    return add(options, injection.text, false);
}

static struct error *add_fault(struct options *options, struct argument fault)
{
    return add(options, fault.text, true);
}

/* clang-format off */
static const struct option_row rows[] = {
    {0, "inject", "SYSCALLS:KEY=VALUE...", "change these calls; the keys are error, retval, syscall, signal, delay_enter, delay_exit, poke_enter, poke_exit and when", .apply = add_injection, .qualifiers = "inject"},
    {0, "fault", "SYSCALLS[:KEY=VALUE...]", "make them fail; the keys are error (ENOSYS) and when", .apply = add_fault, .qualifiers = "fault"},
};
/* clang-format on */

const struct option_group injection_options = {"Tampering with syscalls", rows, COUNT_OF(rows)};
