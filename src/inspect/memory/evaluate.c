/* Works out an expression in a snapshot. */
#include "inspect/core/reader.h"
#include "inspect/memory/expression.h"
#include "inspect/memory/questions.h"

#include <inttypes.h>

struct evaluator {
    struct expression_context context;
    struct places *places;
};

const char *snapshot_explain_gap(struct snapshot *snapshot, remote_addr address)
{
    if (!maps_find(&snapshot->maps, address))
        return "nothing is mapped there";
    return snapshot->live_tid ? "the kernel refuses it" : core_explain_gap(snapshot, address);
}

/* A word can begin in one page and end in the next. */
struct error *snapshot_gap_error(struct snapshot *snapshot, remote_addr address)
{
    uint64_t word;
    size_t readable = snapshot->read(snapshot, address, &word, sizeof word);

    return error_new("cannot read 0x%" PRIx64 ": %s", address,
                     snapshot_explain_gap(snapshot, address + readable));
}

static struct error *look_up(struct expression_context *context, const char *symbol,
                             uint64_t *address)
{
    struct error *error = objects_lookup(
        CONTAINER_OF(context, struct evaluator, context)->places->objects, symbol, address);

    if (error && strlen(symbol) >= 2 * sizeof(uint32_t) &&
        symbol[strspn(symbol, "0123456789abcdefABCDEF")] == '\0')
        return error_suggest(error, "a hexadecimal number needs 0x");
    return error;
}

static struct error *read_word(struct expression_context *context, remote_addr address,
                               uint64_t *word)
{
    struct snapshot *snapshot = CONTAINER_OF(context, struct evaluator, context)->places->snapshot;

    *word = 0;
    return snapshot_read(snapshot, address, word, snapshot->abi->word_size)
               ? NULL
               : snapshot_gap_error(snapshot, address);
}

struct error *answering_evaluate(struct answering *answering, const char *expression,
                                 remote_addr *address)
{
    struct evaluator evaluator = {{look_up, read_word}, &answering->places};

    return expression_evaluate(expression, &evaluator.context, address);
}
