/* What the decoder's parts, and the types written in C, work with. */
#ifndef DECODE_DECODER_H
#define DECODE_DECODER_H

#include "decode/decode.h"
#include "desc/arithmetic.h"
#include "desc/lookup.h"

/* Where a value is. Its bytes are loaded when they are first needed. */
struct place {
    const uint8_t *bytes;
    size_t size; /* loaded */
    remote_addr address;
    enum phase phase;
    bool is_text; /* so it is loaded even when decoding is shallow */
};

/* The state of decoding one call. */
struct decoder {
    struct arena *arena;
    const struct decode_options *options;
    const struct abi *abi;
    const struct call *call; /* NULL for a signal */
    struct source *source;
    enum phase phase; /* how far the call has come */
    bool failed;
    bool met_pending;
    struct snapshot *snapshots; /* what was read at entry */
    const struct value *floats; /* the registers, once they have been asked for */
    size_t spent_before;        /* of the arena, in earlier phases */
};

/* What the names in an expression refer to. */
struct scope {
    struct place record; /* the enclosing struct or argument list */
    const uint64_t *parameters;
    exact_int self;
};

/* A type written in C. It returns NULL to show nothing. Declared in a description as
 * `extern NAME(parameters)`, it is defined by EXTERN_TYPE(NAME) and a body. */
struct extern_type {
    struct value *(*decode)(struct decoder *decoder, struct place place,
                            const uint64_t *parameters);
};

#define EXTERN_SIGNATURE(name)                                                             \
    static struct value *decode_extern_##name(struct decoder *decoder, struct place place, \
                                              const uint64_t *parameters __attribute__((unused)))
#define EXTERN_TYPE(name)                                            \
    EXTERN_SIGNATURE(name);                                          \
    const struct extern_type extern_##name = {decode_extern_##name}; \
    EXTERN_SIGNATURE(name)

/* An exported type, as this call's ABI has it. */
#define TYPE(name) DESCRIBED(decoder->abi, name)

/* memory.c */

static inline struct place place_at(remote_addr address, enum phase phase)
{
    return (struct place){.address = address, .phase = phase};
}

static inline struct place place_offset(struct place place, size_t offset)
{
    place.address += offset;
    place.bytes = offset < place.size ? place.bytes + offset : NULL;
    place.size -= MIN(offset, place.size);
    return place;
}

/* Loads up to size bytes, as far as the first fault. */
void place_load_some(struct decoder *decoder, struct place *place, size_t size);

/* Whether the place is of a phase that the call has not reached. */
static inline bool place_is_pending(const struct decoder *decoder, struct place place)
{
    return place.phase > decoder->phase;
}

/* Integers in a loaded place. Bytes past what was loaded count as zero. Every supported ABI is
 * little-endian, as the machine that traces it must be. */
static inline uint64_t place_unsigned(struct place place, size_t offset, size_t size)
{
    uint64_t number = 0;
    uint32_t half;

    size = offset < place.size ? MIN(size, place.size - offset) : 0;
    if (size >= sizeof number) {
        memcpy(&number, place.bytes + offset, sizeof number);
    } else if (size == sizeof half) {
        memcpy(&half, place.bytes + offset, sizeof half);
        number = half;
    } else {
        while (size-- > 0)
            number = number << 8 | place.bytes[offset + size];
    }
    return number;
}

static inline exact_int place_integer(struct place place, size_t offset, size_t size,
                                      uint32_t traits)
{
    uint64_t bits = place_unsigned(place, offset, size);

    if ((traits & TYPE_BIG_ENDIAN) && size > 0 && size <= sizeof bits)
        bits = __builtin_bswap64(bits) >> (64 - 8 * size);
    return exact_from_bits(bits, size, traits);
}

uint64_t place_field(struct place place, const struct type *type, const char *name);

/* The value that makes the decoder try this argument again when the call returns. */
static inline struct value *decode_pending(struct decoder *decoder)
{
    decoder->met_pending = true;
    return value_new(decoder->arena, VALUE_PENDING);
}

/* Loads size bytes and returns NULL; or else what to show instead, an address or a pending. */
struct value *place_load(struct decoder *decoder, struct place *place, size_t size) MUST_CHECK;

/* How many more bytes this call may allocate. Loops that a program controls stop at zero. */
size_t decoder_budget(const struct decoder *decoder);

/* A fact as bytes, or NULL. */
struct value *decode_fact(struct decoder *decoder, enum phase phase, enum fact fact, int64_t key);

/* A fact that is of a type. */
bool decode_typed_fact(struct decoder *decoder, enum phase phase, enum fact fact, int64_t key,
                       void *record, size_t size) MUST_CHECK;

/* The floating-point argument registers as they were at entry; of no size if unknown. */
struct place decode_float_registers(struct decoder *decoder);

/* evaluate.c */

enum evaluation { EVALUATED, EVALUATION_PENDING, EVALUATION_FAILED };

enum evaluation evaluate(struct decoder *decoder, const struct expr *expr,
                         const struct scope *scope, exact_int *result);

/* What to show at a place when an expression that it needs has no value. */
static inline struct value *decode_unevaluated(struct decoder *decoder, enum evaluation why,
                                               struct place place)
{
    return why == EVALUATION_PENDING ? decode_pending(decoder)
                                     : value_unread(decoder->arena, place.address);
}

/* typed.c. Like all that follow, these return NULL when there is nothing to show. */

/* Loads into the place. The busiest paths pass it so, because copying a new one stalls the CPU. */
struct value *decode_place(struct decoder *decoder, const struct type *type, struct place *place,
                           const struct scope *scope);

static inline struct value *decode_in_scope(struct decoder *decoder, const struct type *type,
                                            struct place place, const struct scope *scope)
{
    return decode_place(decoder, type, &place, scope);
}

/* For a pointer that has been read, from a place of that phase. */
struct value *decode_pointer(struct decoder *decoder, const struct type *pointer,
                             remote_addr address, enum phase phase, const struct scope *scope);

/* Decodes a named type. Any further arguments are its parameters. */
#define decode_type(decoder, type, place, ...) \
    decode_in_scope(                           \
        decoder, type, place,                  \
        &(struct scope){.parameters = (const uint64_t[MAX_PARAMETERS + 1]){0, ##__VA_ARGS__} + 1})

/* Decodes a number that is not in memory, as a type that would hold it. */
struct value *decode_number(struct decoder *decoder, const struct type *type, uint64_t number);
struct value *decode_number_in_scope(struct decoder *decoder, const struct type *type,
                                     uint64_t number, const struct scope *scope);

/* scalar.c */

static inline bool type_is_scalar(const struct type *type)
{
    return type->kind == TYPE_INTEGER || type->kind == TYPE_ENUM || type->kind == TYPE_FLAGS;
}

struct value *decode_scalar(struct decoder *decoder, const struct type *type, uint64_t number,
                            enum phase phase);
unsigned number_traits(const struct type *type);

/* descriptor.c, socket_details.c and identity.c: what a number with a role refers to. */

/* owner: the task that has the fd, by our id for it; 0 for the caller. */
void decode_fd_referent(struct decoder *decoder, struct value *fd, pid_t owner, enum phase phase);
void decode_id_referent(struct decoder *decoder, struct value *id, enum phase phase);

/* NULL for a protocol that has none. */
struct value *decode_socket_details(struct decoder *decoder, const struct socket_details *socket);

/* Our id for a task that the caller names by its own id, or by a pidfd; 0 if there is none. */
pid_t decode_task_by_id(struct decoder *decoder, pid_t id, enum phase phase);
pid_t decode_task_by_pidfd(struct decoder *decoder, int pidfd, enum phase phase);

/* The namespaces that a call has put a task into, or NULL. */
struct value *decode_new_namespaces(struct decoder *decoder, const struct decoded_call *decoded);

/* bytes.c */

/* traits: TYPE_TERMINATED, TYPE_WHOLE, TYPE_HEX, TYPE_OPTIONAL_NUL and TYPE_EXPECTED_NUL. */
struct value *decode_bytes_at(struct decoder *decoder, struct place *place, uint64_t length,
                              uint32_t traits);

static inline struct value *decode_bytes(struct decoder *decoder, struct place place,
                                         uint64_t length, uint32_t traits)
{
    return decode_bytes_at(decoder, &place, length, traits);
}

/* format.c: the arguments that follow those of a signature, by a printf format. */
struct value *decode_formatted(struct decoder *decoder, remote_addr format_address,
                               const struct signature *named);

/* record.c */

struct value *decode_member(struct decoder *decoder, const struct member *member,
                            const struct scope *scope);
void add_member(struct value *parent, const struct member *member, struct value *value);
struct value *decode_record(struct decoder *decoder, const struct type *type, struct place place,
                            const struct scope *outer);

/* array.c */

/* Steps through an array as far as the limits, the budget and readable memory allow:
 *
 *     struct array_walk walk = array_walk(decoder, place, count, size);
 *     while (array_next(&walk))
 *         value_add(walk.value, NULL, ...walk.element...);
 *     return walk.value;
 */
struct array_walk {
    struct value *value;  /* the array; an address or a pending if none of it can be read */
    struct place element; /* loaded */
    uint64_t index;       /* of the element */
    uint64_t limit;       /* of elements to show; the string limit unless verbose */

    struct decoder *decoder;
    struct place rest;
    uint64_t count, visited;
    size_t element_size;
};

struct array_walk array_walk(struct decoder *decoder, struct place place, uint64_t count,
                             size_t element_size);
bool array_next(struct array_walk *walk);

#endif
