/* Sets of descriptors, and the notes that say how a wait ended. */
#include "decode/decoder.h"

enum { MAX_SELECT_FDS = 1 << 20, MAX_TEMPLATE = 64, SELECT_SETS = 3, SELECT_ARGUMENTS = 5 };

/* Text lists the parts of a note. Typed outputs give them as the fields of an object. */
struct note {
    struct value *value;
    char *template;
};

static struct note note_new(struct decoder *decoder)
{
    char *template = arena_zalloc(decoder->arena, MAX_TEMPLATE);
    struct value *value = value_notation(decoder->arena, template);

    value->meaning = value_new(decoder->arena, VALUE_STRUCT);
    return (struct note){value, template};
}

static void note_append(struct note note, const char *text)
{
    size_t length = strlen(note.template);

    snprintf(note.template + length, MAX_TEMPLATE - length, "%s", text);
}

static void note_add(struct note note, const char *name, const char *template, struct value *part)
{
    note_append(note, note.template[0] ? ", " : "");
    note_append(note, template);
    value_add(note.value, name, part);
    note.value->meaning->first = note.value->first;
    note.value->meaning->last = note.value->last;
}

static void note_add_time_left(struct decoder *decoder, struct note note, remote_addr timeout,
                               uint64_t layout)
{
    if (timeout)
        note_add(note, "left", "left %",
                 decode_type(decoder, TYPE(wait_time), place_at(timeout, PHASE_EXIT), layout));
}

static struct value *timed_out(struct decoder *decoder)
{
    struct note note = note_new(decoder);

    note_add(note, NULL, "Timeout", NULL);
    return note.value;
}

EXTERN_TYPE(receive_outcome)
{
    (void)place;
    if (decoder->call->result == 0)
        return timed_out(decoder);

    struct note note = note_new(decoder);
    if (!decoder->options->shallow)
        note_add_time_left(decoder, note, parameters[0], parameters[1]);
    return note.value->first ? note.value : NULL;
}

/* The address at which the array cannot be read ends the list. */
static struct value *ready_pollfds(struct decoder *decoder, remote_addr fds, uint64_t count)
{
    const struct type *type = TYPE(ready_pollfd);
    struct value *ready = value_new(decoder->arena, VALUE_ARRAY);
    struct array_walk walk = array_walk(decoder, place_at(fds, PHASE_EXIT), count, type->size);
    uint64_t room = walk.limit;

    walk.limit = UINT64_MAX;
    while (array_next(&walk)) {
        if (place_field(walk.element, type, "revents") == 0)
            continue;
        if (room-- == 0) {
            ready->traits |= VALUE_TRUNCATED;
            return ready;
        }
        value_add(ready, NULL, decode_type(decoder, type, walk.element));
    }
    if (walk.value->number != 0)
        value_add(ready, NULL, value_unread(decoder->arena, walk.value->number));
    else
        ready->traits |= walk.value->traits & VALUE_TRUNCATED;
    return ready;
}

EXTERN_TYPE(poll_outcome)
{
    remote_addr fds = parameters[0];
    uint64_t count = parameters[1];

    (void)place;
    if (decoder->call->result == 0)
        return timed_out(decoder);
    if (!fds || count == 0 || decoder->options->shallow)
        return NULL;

    struct value *ready = ready_pollfds(decoder, fds, count);
    struct note note = note_new(decoder);
    if (ready->first || (ready->traits & VALUE_TRUNCATED))
        note_add(note, "ready", "%", ready);
    note_add_time_left(decoder, note, parameters[2], parameters[3]);
    return note.value->first ? note.value : NULL;
}

/* Up to `limit` members of a set that has room for `count`, each shown as a `type`. */
static struct value *decode_fd_set(struct decoder *decoder, struct place place, int count,
                                   const struct type *type, uint64_t *limit)
{
    if (count <= 0)
        return value_unread(decoder->arena, place.address);

    size_t bits = MIN((size_t)count, MAX_SELECT_FDS);
    struct value *instead =
        place_load(decoder, &place, align_up(bits, 8 * (uint64_t)decoder->abi->word_size) / 8);
    if (instead)
        return instead;

    struct value *set = value_new(decoder->arena, VALUE_ARRAY);
    set->traits = VALUE_SPACED;
    for (size_t fd = 0; *limit > 0 && fd < bits; fd++) {
        if (!(place.bytes[fd / 8] >> fd % 8 & 1))
            continue;
        if (decoder_budget(decoder) == 0) {
            set->traits |= VALUE_TRUNCATED;
            break;
        }
        value_add(set, NULL, decode_scalar(decoder, type, fd, place.phase));
        --*limit;
    }
    return set;
}

EXTERN_TYPE(fd_set)
{
    return decode_fd_set(decoder, place, (int)parameters[0], TYPE(fd), &(uint64_t){UINT64_MAX});
}

/* arguments: the count, the three sets and the timeout. */
static struct value *select_note(struct decoder *decoder, const uint64_t *arguments,
                                 uint64_t layout)
{
    static const struct {
        const char *name, *template;
    } sets[SELECT_SETS] = {{"in", "in %"}, {"out", "out %"}, {"except", "except %"}};
    uint64_t ready = decoder->call->result;

    if (ready == 0)
        return timed_out(decoder);

    struct note note = note_new(decoder);
    for (size_t i = 0; i < SELECT_SETS; i++) {
        /* The note has the sets even when the arguments show only as addresses. */
        struct place place = {.address = arguments[1 + i], .phase = PHASE_EXIT, .is_text = true};
        struct value *set = decode_fd_set(decoder, place, (int)arguments[0], TYPE(int), &ready);
        if (set->first)
            note_add(note, sets[i].name, sets[i].template, set);
        else if (set->kind == VALUE_ARRAY && note.value->first && ready > 0)
            note_append(note, "]"); /* as strace does, though it opened none */
    }
    note_add_time_left(decoder, note, arguments[1 + SELECT_SETS], layout);
    return note.value;
}

EXTERN_TYPE(select_outcome)
{
    (void)place;
    return select_note(decoder, parameters, parameters[SELECT_ARGUMENTS]);
}

EXTERN_TYPE(old_select_outcome)
{
    size_t word = decoder->abi->word_size;
    uint64_t arguments[SELECT_ARGUMENTS];

    place = place_at(parameters[0], PHASE_ENTRY);
    if (place_load(decoder, &place, SELECT_ARGUMENTS * word))
        return NULL;
    for (size_t i = 0; i < SELECT_ARGUMENTS; i++)
        arguments[i] = place_unsigned(place, i * word, word);
    return select_note(decoder, arguments, parameters[1]);
}
