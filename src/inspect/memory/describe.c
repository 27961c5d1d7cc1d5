#include "inspect/memory/describe.h"

#include "inspect/memory/meaning.h"
#include "output/json_syntax.h"
#include "report/wording.h"

#include <inttypes.h>

/* For the caller to free; NULL unless its owner begins with an object that has a vtable. */
static char *class_of_owner(struct places *places, const struct place *place)
{
    bool is_variable =
        place->kind == PLACE_GLOBAL && place->global.symbol && place->mapping->writable;

    return is_variable || (place->kind == PLACE_HEAP_BLOCK && !place->is_stale)
               ? class_of_object(places, place->owner.start)
               : NULL;
}

static void add_offset(struct buffer *out, uint64_t offset)
{
    if (offset != 0)
        buffer_add_format(out, " +%" PRIu64, offset);
}

static void add_global(struct buffer *out, const struct object_place *global)
{
    bool names_library = global->symbol && !global->in_executable;

    wording_add_name(out, global->symbol ?: basename(global->path));
    if (global->symbol)
        add_offset(out, global->offset);
    else
        buffer_add_format(out, "+0x%" PRIx64, global->offset);
    if (!global->section && !names_library)
        return;
    buffer_add(out, " (");
    wording_add_name(out, global->section ?: "");
    buffer_add(out, global->section && names_library ? " of " : "");
    wording_add_name(out, names_library ? basename(global->path) : "");
    buffer_add_char(out, ')');
}

static void add_frame(struct buffer *out, const struct place *place)
{
    const struct stack_frame *frame = place->frame;

    buffer_add_format(out, "stack frame %zu (", place->frame_number);
    wording_add_name(out, frame->function ?: basename(frame->module ?: "generated code"));
    if (!frame->function && frame->module)
        buffer_add_format(out, "+0x%" PRIx64, frame->offset);
    if (frame->source) {
        buffer_add_char(out, ' ');
        wording_add_name(out, basename(frame->source));
        buffer_add_format(out, ":%u", frame->line);
    }
    buffer_add_char(out, ')');
}

static void add_in_thread(struct buffer *out, const struct place *place)
{
    buffer_add_format(out, "thread %d, ", place->thread->tid);
    if (place->kind == PLACE_REGISTER)
        buffer_add_format(out, "register %s", place->register_name);
    else if (place->kind == PLACE_THREAD_LOCAL)
        buffer_add(out, "thread-local storage");
    else if (place->frame)
        add_frame(out, place);
    else
        buffer_add(out, place->is_stale ? "unused stack" : "stack");
}

static void add_mapping(struct buffer *out, const struct mapping *mapping)
{
    if (*mapping->path)
        wording_add_name(out, mapping->path);
    else
        buffer_add(out, mapping->executable ? "generated code" : "anonymous memory");
}

void place_add_text(struct buffer *out, struct places *places, const struct place *place)
{
    auto_free char *class = class_of_owner(places, place);

    if (place->kind == PLACE_UNMAPPED) {
        buffer_add(out, "unmapped memory");
    } else if (place->kind == PLACE_GLOBAL) {
        add_global(out, &place->global);
    } else if (place->kind == PLACE_HEAP_BLOCK) {
        buffer_add_format(out, "%sheap block %#" PRIx64, place->is_stale ? "freed " : "",
                          place->owner.start);
        add_offset(out, place->address - place->owner.start);
    } else if (place->kind == PLACE_MAPPING) {
        add_mapping(out, place->mapping);
    } else {
        add_in_thread(out, place);
    }
    if (class) {
        buffer_add(out, " (class ");
        wording_add_name(out, class);
        buffer_add_char(out, ')');
    }
}

void place_add_located_text(struct buffer *out, struct places *places, const struct place *place)
{
    place_add_text(out, places, place);
    if (place->kind != PLACE_HEAP_BLOCK && place->kind != PLACE_REGISTER &&
        (place->kind != PLACE_GLOBAL || !place->global.symbol))
        buffer_add_format(out, " at %#" PRIx64, place->address);
}

static void add_json_owner(struct buffer *out, const struct place *place)
{
    json_add_address_member(out, "start", place->owner.start);
    json_add_number_member(out, "offset", (int64_t)(place->address - place->owner.start));
    json_add_number_member(out, "size", (int64_t)(place->owner.end - place->owner.start));
}

static void add_json_global(struct buffer *out, const struct place *place)
{
    json_add_text_member(out, "module", place->global.path);
    json_add_text_member(out, "section", place->global.section);
    json_add_text_member(out, "symbol", place->global.symbol);
    if (place->global.symbol)
        add_json_owner(out, place);
    else
        json_add_address_member(out, "linked_address", place->global.offset);
}

static void add_json_in_thread(struct buffer *out, const struct place *place)
{
    json_add_number_member(out, "tid", place->thread->tid);
    if (place->kind == PLACE_REGISTER)
        json_add_text_member(out, "register", place->register_name);
    if (!place->frame)
        return;
    json_add_number_member(out, "frame", (int64_t)place->frame_number);
    json_add_text_member(out, "function", place->frame->function);
    if (place->frame->source) {
        json_add_text_member(out, "source", place->frame->source);
        json_add_number_member(out, "line", place->frame->line);
    }
}

void place_add_json(struct buffer *out, struct places *places, const struct place *place)
{
    static const char *const kinds[] = {[PLACE_UNMAPPED] = "unmapped",
                                        [PLACE_GLOBAL] = "global",
                                        [PLACE_HEAP_BLOCK] = "heap_block",
                                        [PLACE_STACK] = "stack",
                                        [PLACE_THREAD_LOCAL] = "thread_local",
                                        [PLACE_REGISTER] = "register",
                                        [PLACE_MAPPING] = "mapping"};
    auto_free char *class = class_of_owner(places, place);

    json_add_text_member(out, "kind", kinds[place->kind]);
    if (place->kind != PLACE_REGISTER)
        json_add_address_member(out, "address", place->address);
    if (place->kind == PLACE_GLOBAL)
        add_json_global(out, place);
    else if (place->kind == PLACE_HEAP_BLOCK || place->kind == PLACE_MAPPING)
        add_json_owner(out, place);
    else if (place->kind != PLACE_UNMAPPED)
        add_json_in_thread(out, place);
    if (place->kind == PLACE_MAPPING)
        json_add_text_member(out, "path", *place->mapping->path ? place->mapping->path : NULL);
    if (place->is_stale)
        json_add_bool_member(out, "stale", true);
    if (class)
        json_add_text_member(out, "class", class);
}
