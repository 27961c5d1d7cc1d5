#include "stack/inference.h"

#include "base/map.h"
#include "base/vector.h"

#include <dwarf.h>

enum { MAX_INSTRUCTIONS = 4096, MAX_ROWS = 256, MAX_STORES = 16, ANY_RETURN = 0 };

/* One way through the code. Everything is in terms of the registers at its start. */
struct path {
    uint64_t pc;
    struct frame_layout layout;
    struct store {
        struct origin place, value;
    } stores[MAX_STORES];
    size_t store_count;
    struct origin stack_at_call; /* the highest stack pointer at any call */
};

struct search {
    struct code_file file;
    struct register_numbers numbers;
    uint64_t goal; /* an address, or ANY_RETURN */
    VECTOR(struct path) paths;
    struct map visited;
};

struct code code_file_read(struct code_file file, uint64_t offset, size_t length)
{
    struct code code = {0};
    ssize_t count = pread(file.fd, code.bytes, MIN(length, sizeof code.bytes), (off_t)offset);

    code.length = count < 0 ? 0 : (size_t)count;
    return code;
}

/* One trampoline can be the tail of another, so the earliest start wins. But a trampoline that ends
 * where another starts is not the one that is running. */
bool infer_signal_layout(struct code_file file, uint64_t pc, struct frame_layout *layout)
{
    if (arch_signal_layout(file.abi, code_file_read(file, pc, MAX_TRAMPOLINE_LENGTH), 0, layout))
        return true;
    for (size_t progress = MAX_TRAMPOLINE_LENGTH; progress > 0; progress--)
        if (arch_signal_layout(file.abi, code_file_read(file, pc - progress, MAX_TRAMPOLINE_LENGTH),
                               progress, layout))
            return true;
    return false;
}

static bool same_origin(struct origin a, struct origin b)
{
    return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

static struct origin plus(struct origin origin, int64_t offset)
{
    if (origin.kind == ORIGIN_SUM)
        return (struct origin){ORIGIN_SUM, origin.base, origin.offset + offset};
    return offset == 0 ? origin : (struct origin){.kind = ORIGIN_UNKNOWN};
}

static struct store *find_store(struct path *path, struct origin place)
{
    for (size_t i = 0; i < path->store_count; i++)
        if (same_origin(path->stores[i].place, place))
            return &path->stores[i];
    return NULL;
}

static struct origin load(struct path *path, struct origin place)
{
    if (place.kind != ORIGIN_SUM)
        return (struct origin){.kind = ORIGIN_UNKNOWN};

    const struct store *earlier = find_store(path, place);
    return earlier ? earlier->value : (struct origin){ORIGIN_SAVED, place.base, place.offset};
}

/* Registers are saved early, so the stores that do not fit are of a function's own data. */
static void store(struct path *path, struct origin place, struct origin value)
{
    struct store *earlier = find_store(path, place);

    if (earlier)
        earlier->value = value;
    else if (place.kind == ORIGIN_SUM && path->store_count < MAX_STORES)
        path->stores[path->store_count++] = (struct store){place, value};
}

static void apply(struct path *path, const struct move *move)
{
    struct origin *subject = &path->layout.origins[move->subject];
    struct origin sum = plus(path->layout.origins[move->base], move->offset);

    switch (move->kind) {
    case MOVE_SUM:
        *subject = sum;
        break;
    case MOVE_LOAD:
        *subject = load(path, sum);
        break;
    case MOVE_STORE:
        store(path, sum, *subject);
        break;
    case MOVE_CLOBBER:
        *subject = (struct origin){.kind = ORIGIN_UNKNOWN};
        break;
    }
}

static bool is_at_or_below(struct origin a, struct origin b)
{
    return a.kind == ORIGIN_SUM && b.kind == ORIGIN_SUM && a.base == b.base && a.offset <= b.offset;
}

static void note_call(const struct search *search, struct path *path)
{
    struct origin stack = path->layout.origins[search->numbers.stack_pointer];

    if (!is_at_or_below(stack, path->stack_at_call))
        path->stack_at_call = stack;
}

/* A function that makes calls has a frame to undo. If the path has undone none since some call,
 * that call never returns, and the path has run on into the next function. */
static bool is_true_return(const struct search *search, const struct path *path)
{
    unsigned stack_pointer = search->numbers.stack_pointer;
    struct origin stack = path->layout.origins[stack_pointer];
    int64_t popped = arch_entry_layout(search->file.abi).origins[stack_pointer].offset;

    return path->layout.origins[search->numbers.pc].kind != ORIGIN_UNKNOWN &&
           stack.kind == ORIGIN_SUM && !is_at_or_below(stack, plus(path->stack_at_call, popped));
}

/* Takes the path as far as its next call, so that those with the fewest calls end first. */
static bool reaches_goal(struct search *search, struct path *path)
{
    while (search->visited.count < MAX_INSTRUCTIONS && !map_get(&search->visited, path->pc)) {
        if (path->pc == search->goal)
            return search->goal != ANY_RETURN;

        struct effect effect = arch_instruction_effect(
            search->file.abi, code_file_read(search->file, path->pc, MAX_INSTRUCTION_LENGTH),
            path->pc);
        map_put(&search->visited, path->pc, search);
        for (size_t i = 0; i < effect.count; i++)
            apply(path, &effect.moves[i]);
        path->pc = effect.flow == FLOW_JUMP ? effect.target : effect.next;
        switch (effect.flow) {
        case FLOW_UNKNOWN:
            return false;
        case FLOW_RETURN:
            return search->goal == ANY_RETURN && is_true_return(search, path);
        case FLOW_CALL:
            note_call(search, path);
            vector_push(&search->paths, *path);
            return false;
        case FLOW_BRANCH:
            vector_push(&search->paths, *path);
            vector_last(&search->paths)->pc = effect.target;
            break;
        case FLOW_NEXT:
        case FLOW_JUMP:
            break;
        }
    }
    return false;
}

/* Extends the path to the goal. */
static bool find_path(struct code_file file, uint64_t goal, struct path *path)
{
    struct search search = {.file = file, .numbers = arch_register_numbers(file.abi), .goal = goal};
    bool found = false;

    vector_push(&search.paths, *path);
    for (size_t i = 0; !found && i < search.paths.count; i++) {
        *path = search.paths.items[i];
        found = reaches_goal(&search, path);
    }
    vector_free(&search.paths);
    map_free(&search.visited);
    return found;
}

bool infer_from_return(struct code_file file, uint64_t pc, bool follows_call,
                       struct frame_layout *layout)
{
    struct path path = {.pc = pc, .layout = unchanged_layout()};
    struct register_numbers numbers = arch_register_numbers(file.abi);

    if (follows_call)
        path.stack_at_call = path.layout.origins[numbers.stack_pointer];
    if (follows_call && numbers.link != 0)
        path.layout.origins[numbers.link].kind = ORIGIN_UNKNOWN;
    if (!find_path(file, ANY_RETURN, &path))
        return false;
    *layout = path.layout;
    return true;
}

/* Something in terms of the registers at the start of the path, in terms of those at its end. */
static struct origin trace_back(const struct path *path, struct register_numbers numbers,
                                enum anchor preferred, struct origin wanted)
{
    const unsigned anchors[] = {preferred == ANCHOR_FRAME_POINTER ? numbers.frame_pointer
                                                                  : numbers.stack_pointer,
                                numbers.stack_pointer, numbers.frame_pointer, wanted.base};

    for (size_t i = 0; i < path->store_count && wanted.base != numbers.stack_pointer; i++)
        if (same_origin(path->stores[i].value, wanted)) {
            wanted = path->stores[i].place;
            wanted.kind = ORIGIN_SAVED;
            break;
        }
    for (size_t i = 0; i < COUNT_OF(anchors); i++) {
        struct origin anchor = path->layout.origins[anchors[i]];

        if (anchor.kind == ORIGIN_SUM && anchor.base == wanted.base)
            return (struct origin){wanted.kind, anchors[i], wanted.offset - anchor.offset};
    }
    return (struct origin){.kind = ORIGIN_UNKNOWN};
}

bool infer_from_start(struct code_file file, uint64_t start, uint64_t pc, enum anchor preferred,
                      struct frame_layout *layout)
{
    struct register_numbers numbers = arch_register_numbers(file.abi);
    struct path path = {.pc = start, .layout = unchanged_layout()};

    if (!find_path(file, pc, &path))
        return false;
    *layout = arch_entry_layout(file.abi);
    for (unsigned i = 0; i < numbers.count; i++)
        layout->origins[i] = trace_back(&path, numbers, preferred, layout->origins[i]);
    return layout->origins[numbers.pc].kind != ORIGIN_UNKNOWN;
}

static bool has_no_frame_yet(const struct abi *abi, Dwarf_Frame *row)
{
    unsigned stack_pointer = arch_register_numbers(abi).stack_pointer;
    Dwarf_Op *rule;
    size_t count;

    return dwarf_frame_cfa(row, &rule, &count) == 0 && count == 1 && rule->atom == DW_OP_bregx &&
           rule->number == stack_pointer &&
           (int64_t)rule->number2 == arch_entry_layout(abi).origins[stack_pointer].offset;
}

/* libdw does not say where a function's rows begin. The last row of an epilogue looks like the
 * first of all, but no path leads on from it. */
bool infer_from_table_start(struct code_file file, Dwarf_CFI *table, uint64_t pc, uint64_t address,
                            struct frame_layout *layout)
{
    Dwarf_Addr start = address;

    for (int i = 0; table && i < MAX_ROWS; i++) {
        auto_free Dwarf_Frame *row = NULL;

        if (dwarf_cfi_addrframe(table, start - 1, &row) != 0 ||
            dwarf_frame_info(row, &start, NULL, NULL) < 0)
            return false;
        if (has_no_frame_yet(file.abi, row) &&
            infer_from_start(file, pc - (address - start), pc, ANCHOR_STACK_POINTER, layout))
            return true;
    }
    return false;
}
