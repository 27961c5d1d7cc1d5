/* The decoded form of arguments and results: a tree that each output writes in its own way.
 * Values live in the arena of their call. The examples show how the text output writes them. */
#ifndef DECODE_VALUE_H
#define DECODE_VALUE_H

#include "base/arena.h"
#include "desc/desc.h"

#include <string.h>

enum value_kind {
    VALUE_PENDING,  /* known only once the call returns */
    VALUE_INTEGER,  /* 12, 0xc, 014 */
    VALUE_FLOAT,    /* 1.5; its number has the bits of a double */
    VALUE_ADDRESS,  /* 0x7f00, NULL */
    VALUE_UNREAD,   /* 0x7f00, standing in for what is there */
    VALUE_BYTES,    /* "text" */
    VALUE_ENUM,     /* NAME; A or B; with no children, the number and its label */
    VALUE_FLAGS,    /* A|B|0x8 */
    VALUE_NAME,     /* a child of those two */
    VALUE_JOINED,   /* child|child */
    VALUE_STRUCT,   /* {name=child, ...} */
    VALUE_ARRAY,    /* [child, ...] */
    VALUE_CHANGED,  /* child => child */
    VALUE_NOTATION, /* htons(child): a template with a % for each child */
    VALUE_DATE,     /* 2024-05-01T12:00:00.5+0000 */
};

enum value_trait {
    VALUE_SIGNED = 1 << 0,
    VALUE_HEX = 1 << 1, /* of a number, or of bytes */
    VALUE_OCTAL = 1 << 2,
    VALUE_TRUNCATED = 1 << 3,     /* bytes, fields or elements were left out at the end */
    VALUE_BRACKETED = 1 << 4,     /* [12]: it was reached through a pointer */
    VALUE_NUMERIC = 1 << 5,       /* an enum that typed outputs give as a number */
    VALUE_TOGETHER = 1 << 6,      /* joined values whose raw form is the one number */
    VALUE_SPACED = 1 << 7,        /* [A B]: an array that is a set */
    VALUE_INVERTED = 1 << 8,      /* ~[A B]: a set of all but these */
    VALUE_NAMED = 1 << 9,         /* an argument whose name text always shows */
    VALUE_NAMELESS = 1 << 10,     /* a field whose name it never shows */
    VALUE_LATE = 1 << 11,         /* text waits for the call's return before it shows this */
    VALUE_VARIES = 1 << 12,       /* under this name, other calls have another shape */
    VALUE_TEXT_ONLY = 1 << 13,    /* it repeats what typed outputs have elsewhere */
    VALUE_DELETED = 1 << 14,      /* an fd's path that no longer leads to the file */
    VALUE_ASIDE = 1 << 15,        /* a field that text shows as a comment */
    VALUE_COMMENTED = 1 << 16,    /* a constant shown as its number, with its name in a comment */
    VALUE_PARSED = 1 << 17,       /* a notation whose child is what the bytes of its meaning say */
    VALUE_OPTIONAL_NUL = 1 << 18, /* bytes whose last, if it is a NUL, shows only in hex */
    VALUE_CHARACTER = 1 << 22,    /* 'c' */
    VALUE_SINGLE = 1 << 23,       /* a float of single precision */
    VALUE_SPLICED = 1 << 24,      /* an array whose elements text shows as arguments */
};

struct value {
    enum value_kind kind : 8;
    enum role role : 8;
    uint8_t fraction_digits; /* of a date */
    uint8_t width;           /* of a hex integer: zeros pad it, as with printf's %#0*x */
    uint32_t traits;
    const char *name; /* within its parent */
    struct value *next;
    struct value *first, *last; /* children */
    struct value *comment;
    struct value *index; /* [index]=value, within an array */

    uint64_t number; /* also a date's seconds, and the address at which an array faulted */
    union {
        uint64_t rest;         /* flags: the bits with no name */
        uint64_t fraction;     /* date */
        size_t length;         /* bytes */
        struct value *meaning; /* notation, array: what typed outputs give instead */
    };
    const char *text; /* bytes; a name; a template; the label of an unknown enum or flag */
    union {
        struct value *raw;      /* notation: what it stands for, for -X raw and -X verbose */
        struct value *referent; /* a number with a role: see below */
    };
};

#define value_each(child, parent) \
    for (struct value *child = (parent)->first; (child); (child) = (child)->next)

/* What a number refers to, when that was asked for: a struct with any of these fields. An fd has
 * `path` and `details`; the id of a task, group or session has `comm` and `id`, which is ours. */
static inline const struct value *value_referent(const struct value *value)
{
    return value->role != ROLE_NONE && value->kind != VALUE_NOTATION ? value->referent : NULL;
}

/* Of bytes, without an optional NUL. */
static inline size_t value_text_length(const struct value *value)
{
    return value->length - ((value->traits & VALUE_OPTIONAL_NUL) && value->length > 0 &&
                            value->text[value->length - 1] == '\0');
}

static inline double value_as_double(const struct value *value)
{
    double number;

    memcpy(&number, &value->number, sizeof number);
    return number;
}

static inline bool value_is_fd(const struct value *value)
{
    return value->role == ROLE_FD || value->role == ROLE_DIRFD;
}

/* Field by field, since GCC clears a struct of this size with a slow string instruction. */
static inline struct value *value_of_number(struct arena *arena, enum value_kind kind,
                                            uint64_t number, unsigned traits)
{
    struct value *value = arena_alloc(arena, sizeof *value);

    value->kind = kind;
    value->role = ROLE_NONE;
    value->fraction_digits = value->width = 0;
    value->traits = traits;
    value->name = value->text = NULL;
    value->next = value->first = value->last = value->comment = value->index = value->raw = NULL;
    value->number = number;
    value->rest = 0;
    return value;
}

static inline struct value *value_new(struct arena *arena, enum value_kind kind)
{
    return value_of_number(arena, kind, 0, 0);
}

/* traits: VALUE_SIGNED, VALUE_HEX or VALUE_OCTAL. */
static inline struct value *value_integer(struct arena *arena, uint64_t number, unsigned traits)
{
    return value_of_number(arena, VALUE_INTEGER, number, traits);
}

struct value *value_float(struct arena *arena, uint64_t bits, size_t size);
struct value *value_address(struct arena *arena, remote_addr address);

static inline struct value *value_unread(struct arena *arena, remote_addr address)
{
    return value_of_number(arena, VALUE_UNREAD, address, 0);
}

/* These keep the pointer that they are given: it must last as long as the arena. */
static inline struct value *value_bytes(struct arena *arena, const void *bytes, size_t length)
{
    struct value *value = value_new(arena, VALUE_BYTES);

    value->text = length > 0 ? bytes : "";
    value->length = length;
    return value;
}

struct value *value_name(struct arena *arena, const char *name);
struct value *value_notation(struct arena *arena, const char *template);

/* An enum value; name may be NULL. */
struct value *value_symbol(struct arena *arena, uint64_t number, const char *name, unsigned traits);

struct value *value_changed(struct arena *arena, struct value *before, struct value *after);

/* Appends a child and returns it. name may be NULL; a NULL child is ignored. */
static inline struct value *value_add(struct value *parent, const char *name, struct value *child)
{
    if (!child)
        return NULL;
    child->name = name;
    child->next = NULL;
    if (parent->last)
        parent->last->next = child;
    else
        parent->first = child;
    parent->last = child;
    return child;
}

void value_add_name(struct arena *arena, struct value *parent, const char *name);

/* Appends the children of other, which is then good only for being adopted again. */
void value_adopt(struct value *parent, struct value *other);

struct value *value_child(const struct value *parent, const char *name);
bool value_equal(const struct value *a, const struct value *b);

#endif
