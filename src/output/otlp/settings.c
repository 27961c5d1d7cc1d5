#include "output/otlp/settings.h"

#include "base/text.h"

#include <ctype.h>

enum { DEFAULT_BATCH_SIZE = 512, DEFAULT_DELAY_MS = 1000, DEFAULT_TIMEOUT_MS = 10000 };

struct reader {
    struct otlp_settings *settings;
    void (*warn)(void *context, const char *message);
    void *context;
};

struct variable {
    const char *name, *value; /* An empty value counts as none, which is NULL. */
};

static struct variable variable(const char *name)
{
    const char *value = getenv(name);

    return (struct variable){name, value && *value ? value : NULL};
}

#define EXPORTER_VARIABLE(name)                        \
    (variable("OTEL_EXPORTER_OTLP_TRACES_" name).value \
         ? variable("OTEL_EXPORTER_OTLP_TRACES_" name) \
         : variable("OTEL_EXPORTER_OTLP_" name))

/* The value may be a secret, so it is not repeated. */
static void ignore(const struct reader *reader, struct variable variable, const char *expected)
{
    auto_free char *message =
        xasprintf("%s is ignored, since it is not %s", variable.name, expected);

    reader->warn(reader->context, message);
}

static bool is_hex_field(const char *text, size_t digits)
{
    return strspn(text, "0123456789abcdef") == digits;
}

/* Returns what follows it and its dash, or NULL. */
static const char *read_id(const char *text, char *id, size_t digits)
{
    if (!text || !is_hex_field(text, digits) || strspn(text, "0") == digits || text[digits] != '-')
        return NULL;
    memcpy(id, text, digits);
    return text + digits + 1;
}

/* W3C Trace Context. Later versions may add fields. */
static bool parse_parent(struct otlp_settings *settings, const char *text)
{
    if (!is_hex_field(text, 2) || text[2] != '-' || starts_with(text, "ff"))
        return false;

    const char *parent = read_id(text + 3, settings->trace_id, TRACE_ID_DIGITS);
    const char *flags = read_id(parent, settings->parent_id, SPAN_ID_DIGITS);
    return flags && is_hex_field(flags, 2) &&
           (flags[2] == '\0' || (flags[2] == '-' && !starts_with(text, "00")));
}

static char *trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text + strspn(text, " \t");
}

static char *copy_value(const struct reader *reader, struct variable variable)
{
    return arena_copy(&reader->settings->strings, variable.value, strlen(variable.value));
}

static void read_parent(const struct reader *reader)
{
    struct otlp_settings *settings = reader->settings;
    struct variable parent = variable("TRACEPARENT");

    if (!parent.value)
        return;
    if (parse_parent(settings, trim(copy_value(reader, parent)))) {
        settings->trace_state = variable("TRACESTATE").value;
        return;
    }
    settings->trace_id[0] = settings->parent_id[0] = '\0';
    ignore(reader, parent, "00-TRACE-SPAN-FLAGS, with 32, 16 and 2 hex digits in lower case");
}

/* In place. A stray percent sign stands for itself. False if that gives a control character, which
 * in a header would begin another. */
static bool decode_percents(char *text)
{
    char *out = text;

    for (; *text; text++, out++) {
        *out = *text;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
        if (iscntrl((unsigned char)*out))
            return false;
    }
    *out = '\0';
    return true;
}

struct otlp_pair *otlp_pairs_find(const otlp_pairs *pairs, const char *key)
{
    vector_each(pair, pairs)
        if (strcmp(pair->key, key) == 0)
            return pair;
    return NULL;
}

static void put_pair(otlp_pairs *pairs, struct otlp_pair pair)
{
    struct otlp_pair *earlier = otlp_pairs_find(pairs, pair.key);

    if (earlier)
        *earlier = pair;
    else
        vector_push(pairs, pair);
}

static bool parse_pairs(otlp_pairs *pairs, char *list)
{
    for (char *item; (item = strsep(&list, ","));) {
        char *key = trim(strsep(&item, "=")), *value = item ? trim(item) : NULL;
        if (!value && *key == '\0')
            continue;
        if (!value || *key == '\0' || !decode_percents(key) || !decode_percents(value))
            return false;
        put_pair(pairs, (struct otlp_pair){key, value});
    }
    return true;
}

static void read_pairs(const struct reader *reader, struct variable variable, otlp_pairs *pairs)
{
    if (!variable.value || parse_pairs(pairs, copy_value(reader, variable)))
        return;
    pairs->count = 0;
    ignore(reader, variable, "a list like KEY=VALUE,KEY=VALUE, free of control characters");
}

static long read_number(const struct reader *reader, struct variable variable, long usual)
{
    char *end;

    if (!variable.value)
        return usual;

    long number = strtol(variable.value, &end, 10);
    if (*end == '\0' && number > 0 && number <= INT32_MAX)
        return number;
    ignore(reader, variable, "a positive whole number");
    return usual;
}

static bool read_compression(const struct reader *reader, struct variable variable)
{
    if (!variable.value || strcasecmp(variable.value, "none") == 0)
        return false;
    if (strcasecmp(variable.value, "gzip") == 0)
        return true;
    ignore(reader, variable, "gzip or none");
    return false;
}

void otlp_settings_read(struct otlp_settings *settings,
                        void (*warn)(void *context, const char *message), void *context)
{
    const struct reader *reader = &(struct reader){settings, warn, context};
    const char *service = variable("OTEL_SERVICE_NAME").value;

    *settings = (struct otlp_settings){
        .authority_file = EXPORTER_VARIABLE("CERTIFICATE").value,
        .certificate_file = EXPORTER_VARIABLE("CLIENT_CERTIFICATE").value,
        .key_file = EXPORTER_VARIABLE("CLIENT_KEY").value,
    };
    read_parent(reader);
    read_pairs(reader, variable("OTEL_RESOURCE_ATTRIBUTES"), &settings->resource);
    if (service)
        put_pair(&settings->resource, (struct otlp_pair){"service.name", service});
    read_pairs(reader, EXPORTER_VARIABLE("HEADERS"), &settings->headers);
    settings->timeout =
        read_number(reader, EXPORTER_VARIABLE("TIMEOUT"), DEFAULT_TIMEOUT_MS) * MILLISECOND;
    settings->compresses = read_compression(reader, EXPORTER_VARIABLE("COMPRESSION"));
    settings->batch_delay =
        read_number(reader, variable("OTEL_BSP_SCHEDULE_DELAY"), DEFAULT_DELAY_MS) * MILLISECOND;
    settings->batch_size =
        (size_t)read_number(reader, variable("OTEL_BSP_MAX_EXPORT_BATCH_SIZE"), DEFAULT_BATCH_SIZE);
}

void otlp_settings_free(struct otlp_settings *settings)
{
    vector_free(&settings->resource);
    vector_free(&settings->headers);
    arena_free(&settings->strings);
}
