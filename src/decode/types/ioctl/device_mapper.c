/* The device mapper's messages: a header, and then records that it and they give the offsets of. */
#include "decode/decoder.h"

#include <linux/dm-ioctl.h>
#include <linux/ioctl.h>

enum { USES_DATA = 1, USES_DEVICE = 2, USES_TARGETS = 4, USES_OPEN_COUNT = 8, USES_EVENT = 16 };
enum { USES_STATUS = USES_TARGETS | USES_OPEN_COUNT | USES_EVENT };
enum { KNOWN_VERSION = 4, FIRST_MINOR_WITH_EVENTS = 37, RECORD_ALIGNMENT = 8 };

struct message {
    struct decoder *decoder;
    struct place header;
    uint32_t start, size; /* of the records, and of everything */
    struct value *list;
    uint64_t reached; /* the end of the last record's fixed part */
};

typedef void records_decoder(struct message *message);

static uint32_t header_field(const struct message *message, const char *name)
{
    const struct decoder *decoder = message->decoder;

    return (uint32_t)place_field(message->header, TYPE(dm_ioctl), name);
}

static void add_misplaced(struct message *message, const char *what)
{
    struct arena *arena = message->decoder->arena;
    struct value *unknown = value_add(message->list, NULL, value_notation(arena, "???"));

    unknown->meaning = value_unread(arena, 0);
    unknown->comment = value_notation(arena, "misplaced %");
    value_add_name(arena, unknown->comment, what);
}

/* Adds a record, or what stands in for it. Returns it if the records may go on. */
static struct value *add_record(struct message *message, const struct type *type, const char *what,
                                uint32_t offset, struct place *place)
{
    struct decoder *decoder = message->decoder;
    uint64_t end = (uint64_t)offset + type->size;

    if (!decoder->options->verbose || decoder_budget(decoder) == 0) {
        message->list->traits |= VALUE_TRUNCATED;
        return NULL;
    }
    if (end > message->size || (message->reached > 0 && offset <= message->reached)) {
        add_misplaced(message, what);
        return NULL;
    }
    message->reached = end;
    *place = place_at(message->header.address + offset, message->header.phase);

    struct value *unread = place_load(decoder, place, align_up(type->size, RECORD_ALIGNMENT));
    struct value *record = value_add(
        message->list, NULL,
        unread
            ?: decode_type(decoder, type, *place, message->size - end, place->phase == PHASE_EXIT));
    return unread ? NULL : record;
}

/* A program gives each offset from its own target, and the kernel from the first. */
static void add_targets(struct message *message)
{
    const struct decoder *decoder = message->decoder;
    const struct type *type = TYPE(dm_target_spec);
    uint32_t offset = message->start;
    struct place place;

    for (uint32_t left = header_field(message, "target_count");
         left > 0 && add_record(message, type, "struct dm_target_spec", offset, &place); left--)
        offset = (place.phase == PHASE_ENTRY ? offset : message->start) +
                 (uint32_t)place_field(place, type, "next");
}

/* The kernel puts a device's event number after its name, if there is room before the next. */
static void add_event_number(struct message *message, struct value *device, struct place place)
{
    struct decoder *decoder = message->decoder;
    const struct type *type = TYPE(dm_name_list);
    remote_addr name = place.address + type->size;
    struct value *text = decode_bytes(decoder, place_at(name, place.phase),
                                      message->size - message->reached, TYPE_TERMINATED);

    if (place_unsigned(message->header, sizeof(uint32_t), sizeof(uint32_t)) <
            FIRST_MINOR_WITH_EVENTS ||
        text->kind != VALUE_BYTES || (text->traits & VALUE_TRUNCATED))
        return;

    remote_addr address = align_up(name + text->length + 1, RECORD_ALIGNMENT);
    if (address + sizeof(uint32_t) > place.address + place_field(place, type, "next"))
        return;

    struct value *number = decode_type(decoder, TYPE(uint), place_at(address, place.phase));
    if (number->kind == VALUE_INTEGER)
        value_add(device, "event_nr", number);
}

static void add_chain(struct message *message, const struct type *type, const char *what)
{
    const struct decoder *decoder = message->decoder;
    uint32_t next = message->start != message->size;
    struct place place;

    for (uint32_t offset = message->start; next != 0; offset += next) {
        struct value *record = add_record(message, type, what, offset, &place);
        if (!record)
            return;
        if (type == TYPE(dm_name_list))
            add_event_number(message, record, place);
        next = (uint32_t)place_field(place, type, "next");
    }
}

static void add_devices(struct message *message)
{
    const struct decoder *decoder = message->decoder;

    add_chain(message, TYPE(dm_name_list), "struct dm_name_list");
}

static void add_versions(struct message *message)
{
    const struct decoder *decoder = message->decoder;

    add_chain(message, TYPE(dm_target_versions), "struct dm_target_versions");
}

static void add_dependencies(struct message *message)
{
    struct decoder *decoder = message->decoder;
    struct place place = place_at(message->header.address + message->start, PHASE_EXIT);
    const struct type *type = TYPE(dm_target_deps);

    if (message->start == message->size)
        return;
    if (decoder->options->verbose && !place_load(decoder, &place, type->size) &&
        message->start + type->size + sizeof(uint64_t) * place_field(place, type, "count") >
            message->size)
        add_misplaced(message, "struct dm_target_deps");
    else
        add_record(message, type, "struct dm_target_deps", message->start, &place);
}

static void add_target_message(struct message *message)
{
    const struct decoder *decoder = message->decoder;

    if (message->start != message->size)
        add_record(message, TYPE(dm_target_msg), "struct dm_target_msg", message->start,
                   &(struct place){0});
}

static void add_string(struct message *message)
{
    const struct decoder *decoder = message->decoder;

    add_record(message, TYPE(dm_string), "string", message->start, &(struct place){0});
}

static void add_response(struct message *message)
{
    if (header_field(message, "flags") & DM_DATA_OUT_FLAG)
        add_string(message);
}

/* By the number of the request, and then by phase. */
static const struct usage {
    unsigned uses, also[2];
    records_decoder *add_records[2];
} usages[] = {
    [DM_VERSION_CMD] = {USES_DEVICE},
    [DM_LIST_DEVICES_CMD] = {USES_DATA, {0}, {NULL, add_devices}},
    [DM_DEV_CREATE_CMD] = {USES_DEVICE, {0, USES_STATUS}},
    [DM_DEV_REMOVE_CMD] = {USES_DEVICE, {USES_EVENT}},
    [DM_DEV_RENAME_CMD] = {USES_DEVICE | USES_DATA, {USES_EVENT, USES_STATUS}, {add_string}},
    [DM_DEV_SUSPEND_CMD] = {USES_DEVICE, {USES_EVENT, USES_STATUS}},
    [DM_DEV_STATUS_CMD] = {USES_DEVICE, {0, USES_STATUS}},
    [DM_DEV_WAIT_CMD] = {USES_DEVICE | USES_DATA, {USES_EVENT, USES_STATUS}, {NULL, add_targets}},
    [DM_TABLE_LOAD_CMD] = {USES_DEVICE | USES_DATA, {USES_TARGETS, USES_STATUS}, {add_targets}},
    [DM_TABLE_CLEAR_CMD] = {USES_DEVICE, {0, USES_STATUS}},
    [DM_TABLE_DEPS_CMD] = {USES_DEVICE | USES_DATA, {0, USES_STATUS}, {NULL, add_dependencies}},
    [DM_TABLE_STATUS_CMD] = {USES_DEVICE | USES_DATA, {0, USES_STATUS}, {NULL, add_targets}},
    [DM_LIST_VERSIONS_CMD] = {USES_DATA, {0}, {NULL, add_versions}},
    [DM_TARGET_MSG_CMD] = {USES_DEVICE | USES_DATA,
                           {0, USES_STATUS},
                           {add_target_message, add_response}},
    [DM_DEV_SET_GEOMETRY_CMD] = {USES_DEVICE | USES_DATA, {0}, {add_string}},
    [DM_DEV_ARM_POLL_CMD] = {USES_DEVICE},
};

/* Ends a header at a field, and says why. */
static void stop_at(struct decoder *decoder, struct value *header, const char *name,
                    const char *reason)
{
    header->last = value_child(header, name);
    header->last->next = NULL;
    header->last->comment = value_notation(decoder->arena, reason);
}

static struct value *decode_message(struct decoder *decoder, struct place place, uint8_t number)
{
    struct message message = {decoder, place, .list = value_new(decoder->arena, VALUE_ARRAY)};
    const struct usage *usage = &usages[number];
    bool refused = place.phase == PHASE_EXIT && decoder->failed;
    unsigned also = refused ? 0 : usage->also[place.phase];

    /* The event number is a cookie for udev, which only a resume sends. */
    if (number == DM_DEV_SUSPEND_CMD && place.phase == PHASE_ENTRY &&
        (header_field(&message, "flags") & DM_SUSPEND_FLAG))
        also = 0;
    message.start = header_field(&message, "data_start");
    message.size = header_field(&message, "data_size");

    struct value *header = value_add(
        message.list, NULL, decode_type(decoder, TYPE(dm_ioctl), place, usage->uses | also));
    if (place_unsigned(place, 0, sizeof(uint32_t)) != KNOWN_VERSION)
        stop_at(decoder, header, "version", "unsupported device mapper ABI version");
    else if (message.size < TYPE(dm_ioctl)->size)
        stop_at(decoder, header, "data_size", "data_size too small");
    else if (usage->add_records[place.phase] && !refused)
        usage->add_records[place.phase](&message);
    return message.list;
}

/* A header that is too short to hold its own size is none. */
static bool load_header(struct decoder *decoder, struct place *place)
{
    const struct type *type = TYPE(dm_ioctl);

    return !place_load(decoder, place, type->size) &&
           place_field(*place, type, "data_size") >= struct_member(type, "data_size")->offset;
}

/* A call that fails still tells the kernel's version, and whether the buffer was too small. */
static bool has_news(const struct decoder *decoder, struct place before, struct place after)
{
    const struct type *type = TYPE(dm_ioctl);

    return memcmp(before.bytes, after.bytes, struct_member(type, "target_count")->offset) != 0 ||
           place_field(before, type, "flags") != place_field(after, type, "flags");
}

EXTERN_TYPE(dm_exchange)
{
    uint8_t number = _IOC_NR(parameters[0]);
    remote_addr address = place_unsigned(place, 0, decoder->abi->word_size);
    struct place before = place_at(address, PHASE_ENTRY), after = place_at(address, PHASE_EXIT);

    if (!load_header(decoder, &before))
        return value_integer(decoder->arena, address, VALUE_HEX);

    struct value *request = decode_message(decoder, before, number);
    if (place_is_pending(decoder, after))
        return value_changed(decoder->arena, request, decode_pending(decoder));
    if (!load_header(decoder, &after) || (decoder->failed && !has_news(decoder, before, after)))
        return request;
    return value_changed(decoder->arena, request, decode_message(decoder, after, number));
}
