/* --refs: who points to an address, and the way from each toward a global. */
#include "base/text.h"
#include "inspect/memory/describe.h"
#include "inspect/memory/meaning.h"
#include "inspect/memory/questions.h"
#include "output/json_syntax.h"
#include "report/wording.h"

#include <inttypes.h>

static void add_object(struct answering *answering, const struct reference *reference,
                       uint64_t offset)
{
    struct place object = places_find(&answering->places, reference->place.address - offset);
    auto_free char *class = class_of_object(&answering->places, object.address);
    struct buffer *out = answering->out;

    buffer_add_format(out, "%#" PRIx64 "  ", object.address);
    place_add_text(out, &answering->places, &object);
    if (class && object.address != object.owner.start) {
        buffer_add(out, ", an object of class ");
        wording_add_name(out, class);
    }
}

/* A pointer to the start of its holder needs no remark. */
static void add_step(struct answering *answering, const struct reference *from,
                     const struct reference *next)
{
    const struct holder *holder = from->holder;
    struct buffer *out = answering->out;

    buffer_add(out, "   <- ");
    if (holder->is_guess && next->value < from->place.address)
        buffer_add_format(out, "(to %" PRIu64 " bytes before) ", from->place.address - next->value);
    else if (!holder->is_guess && next->value != holder->extent.start)
        buffer_add_format(out, "(to +%" PRIu64 ") ", next->value - holder->extent.start);
    place_add_located_text(out, &answering->places, &next->place);
}

static void add_text(struct answering *answering, const struct referrer_query *query,
                     const struct referrers *referrers)
{
    struct buffer *out = answering->out;
    size_t leftovers = 0;

    if (query->has_offset)
        buffer_add_format(out, "%#" PRIx64 " is held at offset %" PRIu64 " by", query->target,
                          query->offset);
    else
        buffer_add_format(out, "%#" PRIx64 " is pointed to by", query->target);
    buffer_add(out, referrers->count == 0 ? " nothing\n" : "\n");
    vector_each(reference, &referrers->direct) {
        const struct reference *step = reference;
        if (reference->place.kind == PLACE_STACK && reference->place.is_stale) {
            leftovers++;
            continue;
        }
        buffer_add(out, "  ");
        if (query->has_offset)
            add_object(answering, reference, query->offset);
        else
            place_add_located_text(out, &answering->places, &reference->place);
        for (unsigned depth = 1; depth < query->depth && reference_next(step);
             depth++, step = reference_next(step))
            add_step(answering, step, reference_next(step));
        buffer_add_char(out, '\n');
    }
    if (leftovers > 0)
        buffer_add_format(out, "  %zu stale word%s below a stack pointer\n", leftovers,
                          plural(leftovers));
    if (referrers->count > referrers->direct.count)
        buffer_add_format(out, "  and %" PRIu64 " more\n",
                          referrers->count - referrers->direct.count);
    if (referrers->is_incomplete)
        buffer_add_format(out, "Only the first %d of their referrers were followed.\n",
                          MAX_REFERENCES);
}

static void add_json_chain(struct answering *answering, const struct reference *step, unsigned most)
{
    struct buffer *out = answering->out;

    json_add_key(out, "chain");
    buffer_add_char(out, '[');
    for (unsigned depth = 1; depth < most && reference_next(step); depth++) {
        bool is_guess = step->holder->is_guess;
        step = reference_next(step);
        json_add_separator(out);
        buffer_add_char(out, '{');
        place_add_json(out, &answering->places, &step->place);
        json_add_address_member(out, "value", step->value);
        if (is_guess)
            json_add_bool_member(out, "guessed", true);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void add_json(struct answering *answering, const struct referrer_query *query,
                     const struct referrers *referrers)
{
    struct buffer *out = answering->out;

    json_begin_object(out, "refs");
    json_add_address_member(out, "address", query->target);
    json_add_number_member(out, "count", (int64_t)referrers->count);
    if (referrers->is_incomplete || referrers->count > referrers->direct.count)
        buffer_add(out, ",\"truncated\":[\"referrers\"]");
    json_add_key(out, "referrers");
    buffer_add_char(out, '[');
    vector_each(reference, &referrers->direct) {
        json_add_separator(out);
        buffer_add_char(out, '{');
        place_add_json(out, &answering->places, &reference->place);
        if (query->has_offset)
            json_add_address_member(out, "object", reference->place.address - query->offset);
        add_json_chain(answering, reference, query->depth);
        buffer_add_char(out, '}');
    }
    buffer_add(out, "]}\n");
}

struct error *answer_refs(struct answering *answering, const struct referrer_query *query)
{
    struct referrers referrers;

    if (query->target == 0)
        return error_new("the address is 0, and null pointers cannot be sought");

    bool finished = referrers_find(&referrers, &answering->places, query);
    if (finished)
        (answering->json ? add_json : add_text)(answering, query, &referrers);
    referrers_free(&referrers);
    return finished ? NULL : error_new("the search was interrupted");
}
