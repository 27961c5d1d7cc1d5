/* union bpf_attr: picks a command's view of it, and joins what it held before and after. */
#include "decode/decoder.h"

#include "base/text.h"

enum { BPF_F_BEFORE = 1 << 3, BPF_F_AFTER = 1 << 4 };

struct attributes {
    const struct type *view;
    uint64_t command, size, room;
};

static const struct type *branch_type(const struct type *choice, uint64_t key)
{
    const struct branch *branch = branch_find(choice->branches, choice->count, key);

    return branch ? branch->type : NULL;
}

static bool is_view(const struct attributes *attributes, const struct type *type)
{
    return attributes->view->kind == TYPE_APPLY && attributes->view->inner == type;
}

/* How many bytes the view accounts for. A link's depend on what it attaches to. */
static size_t known_size(struct decoder *decoder, const struct attributes *attributes,
                         struct place place)
{
    if (!is_view(attributes, TYPE(bpf_attr_link_create)))
        return attributes->view->size;

    const struct type *link = TYPE(bpf_link_create);
    const struct type *details =
        branch_type(TYPE(bpf_link_details), place_field(place, link, "attach_type"));
    if (details && details->inner == TYPE(bpf_cgroup_link)) {
        bool ordered = place_field(place, link, "flags") & (BPF_F_BEFORE | BPF_F_AFTER);
        details = ordered ? details : branch_type(details->inner, 0);
    }
    return struct_member(link, "details")->offset + (details ? details->size : 0);
}

static void add_extra_data(struct decoder *decoder, struct value *value, struct place place,
                           size_t known)
{
    struct place extra = place_offset(place, known);
    size_t zeros = 0;

    while (zeros < extra.size && extra.bytes[zeros] == 0)
        zeros++;
    if (zeros == extra.size)
        return;
    if (!decoder->options->all_fields) {
        value->traits |= VALUE_TRUNCATED;
        return;
    }

    struct value *range = value_notation(decoder->arena, "bytes %..%");
    value_add(range, "first", value_integer(decoder->arena, known, 0));
    value_add(range, "last", value_integer(decoder->arena, place.size - 1, 0));
    value_add(value, "extra_data", decode_bytes(decoder, extra, extra.size, TYPE_HEX | TYPE_WHOLE))
        ->comment = range;
}

/* The kernel takes what a program's struct lacks to be zero. */
static struct place pad(struct decoder *decoder, struct place place, size_t given, size_t wanted)
{
    size_t size = MAX(given, wanted);

    place.bytes = memcpy(arena_zalloc(decoder->arena, size), place.bytes, given);
    place.size = size;
    return place;
}

/* The attributes as they are in one phase. */
static struct value *decode_view(struct decoder *decoder, const struct attributes *attributes,
                                 struct place place)
{
    struct value *value = place_load(decoder, &place, attributes->size);

    if (value)
        return value;

    struct place padded = pad(decoder, place, attributes->size, attributes->view->size);
    value = decode_type(decoder, TYPE(bpf_attr_view), padded, attributes->command, attributes->size,
                        attributes->room);
    add_extra_data(decoder, value, place, known_size(decoder, attributes, padded));
    return value;
}

/* The struct that holds the command's fields: the union itself, or its named member. */
static struct value *fields_of(struct value *view)
{
    return view->first->kind == VALUE_STRUCT ? view->first : view;
}

static struct value *first_late_field(const struct value *fields)
{
    value_each(field, fields)
        if (field->traits & VALUE_LATE)
            return field;
    return NULL;
}

/* Lengths that say how much room there is, and then how much the kernel had to give. */
static bool is_length(const char *name)
{
    return strcmp(name, "info_len") == 0 || strcmp(name, "prog_cnt") == 0 ||
           strcmp(name, "buf_len") == 0;
}

/* Puts one value in the position of another, under the same name. */
static void replace(struct value *old, const struct value *new)
{
    struct value replacement = *new;

    replacement.name = old->name;
    replacement.next = old->next;
    *old = replacement;
}

static struct value *copy(struct decoder *decoder, const struct value *value)
{
    struct value *alone = arena_copy(decoder->arena, value, sizeof *value);

    alone->next = NULL;
    return alone;
}

static void show_change(struct decoder *decoder, struct value *field, uint64_t earlier)
{
    if (earlier != field->number)
        replace(field, value_changed(decoder->arena, value_integer(decoder->arena, earlier, 0),
                                     copy(decoder, field)));
}

/* Gives the fields that precede the first late one the values that they had at entry. */
static void restore_request(struct decoder *decoder, struct value *after,
                            const struct value *before)
{
    bool late = false;

    value_each(field, after) {
        const struct value *earlier = value_child(before, field->name);

        late = late || (field->traits & VALUE_LATE);
        if (earlier && !late)
            replace(field, earlier);
        else if (earlier && is_length(field->name))
            show_change(decoder, field, earlier->number);
    }
}

/* A batch ends with the number of elements that were dealt with, if that is not what was asked. */
static struct value *add_batch_count(struct decoder *decoder, struct value *before,
                                     struct value *after)
{
    if (after->kind == VALUE_PENDING)
        return value_changed(decoder->arena, before, after);
    if (after->kind != VALUE_STRUCT)
        return before;

    const struct value *count = value_child(after->first, "count");
    if (count->number == value_child(before->first, "count")->number)
        return before;

    struct value *reply = value_new(decoder->arena, VALUE_STRUCT);
    struct value *batch = value_add(reply, "batch", value_new(decoder->arena, VALUE_STRUCT));
    value_add(batch, "count", copy(decoder, count));
    return value_changed(decoder->arena, before, reply);
}

static const struct type *info_type(struct decoder *decoder, int fd)
{
    const struct value *path = decode_fact(decoder, PHASE_ENTRY, FACT_FD_PATH, fact_key(0, fd));

    if (path && strcmp(path->text, "anon_inode:bpf-map") == 0)
        return TYPE(bpf_map_info);
    if (path && strcmp(path->text, "anon_inode:bpf-prog") == 0)
        return TYPE(bpf_program_info);
    return NULL;
}

/* A program's info goes in holding the size of each of its lists. */
static struct value *decode_program_info(struct decoder *decoder, struct place before,
                                         struct place after, size_t size)
{
    const struct type *type = TYPE(bpf_program_info);
    struct value *info =
        decode_type(decoder, type, after, size, place_field(before, type, "xlated_prog_len"),
                    place_field(before, type, "nr_map_ids"));

    value_each(field, info)
        if (starts_with(field->name, "nr_") || strstr(field->name, "_prog_len") ||
            strstr(field->name, "_rec_size"))
            show_change(decoder, field, place_field(before, type, field->name));
    return info;
}

/* What BPF_OBJ_GET_INFO_BY_FD wrote, or NULL if that is not known, or not yet. */
static struct value *decode_info(struct decoder *decoder, struct place request)
{
    const struct type *fields = TYPE(bpf_info);
    const struct type *type = info_type(decoder, (int)place_field(request, fields, "bpf_fd"));
    struct place before = place_at(place_field(request, fields, "info"), PHASE_ENTRY);
    struct place after = place_at(before.address, PHASE_EXIT);
    struct place reply = place_at(request.address, PHASE_EXIT);

    if (!type)
        return NULL;
    place_load_some(decoder, &before, MIN(place_field(request, fields, "info_len"), type->size));
    place_load_some(decoder, &reply, request.size);

    size_t size = MIN(place_field(reply, fields, "info_len"), MIN_PAGE_SIZE);
    if (size == 0 || place_load(decoder, &after, size))
        return NULL;

    struct place padded = pad(decoder, after, size, type->size);
    struct value *info = type == TYPE(bpf_map_info)
                             ? decode_type(decoder, type, padded, size)
                             : decode_program_info(decoder, before, padded, size);
    add_extra_data(decoder, info, after, type->size);
    return info;
}

EXTERN_TYPE(bpf_attr)
{
    struct attributes attributes = {.view = branch_type(TYPE(bpf_attr_view), parameters[0]),
                                    .command = parameters[0],
                                    .size = parameters[1]};
    struct place at_exit = place_at(place.address, PHASE_EXIT);

    if (!attributes.view || attributes.size == 0 || attributes.size > MIN_PAGE_SIZE)
        return value_unread(decoder->arena, place.address);

    struct value *instead = place_load(decoder, &place, attributes.size);
    if (instead)
        return instead;
    attributes.room = place_field(place, TYPE(bpf_task_query), "buf_len");

    struct value *before = decode_view(decoder, &attributes, place);
    if (is_view(&attributes, TYPE(bpf_attr_batch)))
        return add_batch_count(decoder, before, decode_view(decoder, &attributes, at_exit));
    if (!first_late_field(fields_of(before)))
        return before;

    bool shows_info = attributes.view == TYPE(bpf_attr_info) && decoder->options->all_fields;
    struct value *info = shows_info ? decode_info(decoder, place) : NULL;
    struct value *after = decode_view(decoder, &attributes, at_exit);
    if (after->kind != VALUE_STRUCT)
        return before;
    if (info)
        replace(value_child(fields_of(after), "info"), info);
    restore_request(decoder, fields_of(after), fields_of(before));
    return after;
}

EXTERN_TYPE(date_since_boot)
{
    enum { NANOSECONDS = 1000000000 };
    int64_t boot;

    if (!decode_typed_fact(decoder, place.phase, FACT_BOOT_TIME, 0, &boot, sizeof boot))
        return NULL;

    struct value *date = value_new(decoder->arena, VALUE_DATE);
    date->number = (uint64_t)(((exact_int)boot + parameters[0]) / NANOSECONDS);
    return date;
}
